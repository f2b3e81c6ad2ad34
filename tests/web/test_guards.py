"""What the server refuses, asked over HTTP as another site's page or a hostile scenario would."""

import http.client
import json
from contextlib import closing
from urllib.parse import urlsplit

from served import JOB, ServerCase

JSON = {"Content-Type": "application/json"}


class Guards(ServerCase):
    def ask(self, method, path, body=None, headers=None):
        with closing(http.client.HTTPConnection(urlsplit(self.address).netloc, timeout=60)) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return response.status, response.read().decode()

    def answer_to(self, **request):
        _, lines = self.ask("POST", "/api/run", json.dumps({"command": "run", **request}), JSON)
        return json.loads(lines.splitlines()[-1])

    def test_it_listens_on_loopback(self):
        self.assertEqual(urlsplit(self.address).hostname, "127.0.0.1")

    def test_another_host_is_refused(self):
        port = urlsplit(self.address).port
        self.assertEqual(self.ask("GET", "/api/start", headers={"Host": f"localhost:{port}"})[0], 200)
        for host in (f"other.example:{port}", f"localhost.other.example:{port}"):
            for path in ("/", "/api/start"):
                self.assertEqual(self.ask("GET", path, headers={"Host": host})[0], 403, host)

    def test_another_origin_is_refused(self):
        body = json.dumps({"text": JOB, "set": {}})
        self.assertEqual(self.ask("POST", "/api/edit", body, {**JSON, "Origin": self.address.rstrip("/")})[0], 200)
        for origin in ("http://other.example", "http://127.0.0.1:1", "null"):
            self.assertEqual(self.ask("POST", "/api/edit", body, {**JSON, "Origin": origin})[0], 403, origin)

    def test_no_file_outside_the_folder_is_read(self):
        private = self.outside / "private.yaml"
        private.write_text(f"name: not-for-the-page\n{JOB}")
        (self.folder / "link.yaml").symlink_to(private)
        self.assertIn("result", self.answer_to(text="base: job.yaml"))
        for path in ("../private.yaml", private, "link.yaml"):
            for request in (
                {"text": f"base: {path}"},
                {"text": f"base: {path}", "command": "show"},
                {"files": {"dropped.yaml": f"base: {path}"}},
            ):
                answer = self.answer_to(**request)
                self.assertEqual(answer.get("error", {}).get("kind"), "input", request)
                self.assertNotIn("not-for-the-page", json.dumps(answer))

    def test_no_file_is_written(self):
        written = self.outside / "written"
        self.assertIn("error", self.answer_to(text=JOB, arguments=[f"--trace={written}"]))
        self.assertIn("error", self.answer_to(files={str(written): JOB}))
        self.assertFalse(written.exists())

    def test_an_oversized_request_is_refused(self):
        body = json.dumps({"text": "#" * (16 << 20), "set": {}})
        self.assertEqual(self.ask("POST", "/api/edit", body, JSON)[0], 413)
