"""The what-if page, served in the background."""

import atexit
import html
import re
import subprocess
import tempfile
from contextlib import ExitStack

from ._call import error_of
from ._flags import as_flags
from ._inputs import Inputs, Source
from ._process import running


class Server:
    """Serves at `url` until `stop()`, the end of a `with` block, Ctrl-C, or the end of Python."""

    def __init__(self, url: str, resources: ExitStack) -> None:
        self.url = url
        self._resources = resources
        # The page must outlive a handle that nobody kept.
        atexit.register(self.stop)

    def stop(self) -> None:
        atexit.unregister(self.stop)
        self._resources.close()

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"<trainsim serve at {self.url}>"

    def _repr_html_(self) -> str:
        return f'<a href="{html.escape(self.url)}" target="_blank">{html.escape(self.url)}</a>'


def serve(scenario: Source | None = None, *, port: int | None = None) -> Server:
    """Start the what-if page on this machine, from a scenario, a cluster or a plan, and return once it listens."""
    with ExitStack() as stack:
        inputs = Inputs([] if scenario is None else [scenario], stack)
        said = stack.enter_context(tempfile.TemporaryFile())
        words = ["serve", *as_flags({"port": port}), *inputs.words]
        process = stack.enter_context(running(words, stdin=inputs.stdin, stdout=subprocess.PIPE, stderr=said))
        first_line = next(iter(process.stdout or ()), b"").decode(errors="replace")
        if address := re.search(r"http://\S+", first_line):
            return Server(address[0], stack.pop_all())
        status = process.wait()
        said.seek(0)
        reason = said.read().decode(errors="replace")
    raise error_of(status, first_line, reason, inputs)
