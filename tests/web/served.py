"""A `trainsim serve` of the tests' own, and a browser on it."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from urllib.parse import urlencode

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

PROGRAM = os.environ["TRAINSIM"]
REPOSITORY = Path(__file__).resolve().parents[2]
PATIENCE_S = 60

JOB = """\
platform: {gpu: h100-sxm, nodes: 4}
model: llama3-8b
training: {sequence_length: 4096, global_batch: 64, tokens: 100B}
parallelism: {tensor: 2, pipeline: 2, data: 8}
simulation: {replicas: 20}
"""


def run_json(text):
    """What the command line says of a scenario."""
    done = subprocess.run([PROGRAM, "run", "-", "--json"], input=text, capture_output=True, text=True, check=True)
    return json.loads(done.stdout)


class ServerCase(unittest.TestCase):
    """The server starts in `folder`, which is inside `outside`."""

    @classmethod
    def setUpClass(cls):
        cls.outside = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.folder = cls.outside / "start"
        cls.folder.mkdir()
        (cls.folder / "job.yaml").write_text(JOB)
        command = [PROGRAM, "serve", "job.yaml", "--port", "0"]
        cls.server = cls.enterClassContext(subprocess.Popen(command, cwd=cls.folder, stdout=subprocess.PIPE, text=True))
        cls.addClassCleanup(cls.server.terminate)
        cls.address = cls.server.stdout.readline().strip()


class BrowserCase(ServerCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.browser = cls.start_browser()
        cls.addClassCleanup(cls.browser.quit)

    @classmethod
    def start_browser(cls):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        flags = ["--headless=new", "--disable-gpu", "--disable-dev-shm-usage", "--disable-background-networking"]
        flags += ["--disable-component-update", "--disable-quic", "--no-proxy-server"]
        for flag in flags + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        options.add_experimental_option("prefs", {"download.default_directory": str(cls.outside)})
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)

    def setUp(self):
        self.resize(1200, 760)

    def tearDown(self):
        self.browser.execute_script("localStorage.clear()")
        self.assertEqual([entry["message"] for entry in self.browser.get_log("browser")], [])

    def resize(self, width, height):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def visit(self, **fragment):
        self.browser.get("about:blank")
        self.browser.get(f"{self.address}#{urlencode(fragment)}")
        self.wait_for("run")

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def find_all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def until(self, condition, message=""):
        return WebDriverWait(self.browser, PATIENCE_S, poll_frequency=0.03).until(lambda _: condition(), message)

    def wait_for(self, panel, state="done"):
        self.until(lambda: self.find(f"#{panel}").get_attribute("data-state") not in (None, "empty", "running"), panel)
        self.assertEqual(self.find(f"#{panel}").get_attribute("data-state"), state, self.find(f"#{panel}").text[:600])

    def wait_for_yaml(self, text, state="done"):
        self.until(lambda: text in self.yaml(), f"{text} is not in the YAML")
        self.wait_for("run", state)

    def press(self, label, within="body"):
        buttons = self.find(within).find_elements(By.XPATH, f'.//button[contains(., "{label}")]')
        next(button for button in buttons if button.is_displayed()).click()

    def field(self, key):
        return self.browser.find_element(By.ID, f"key-{key}")

    def slider(self, key):
        return self.field(key).find_element(By.XPATH, "preceding-sibling::input")

    def enter(self, key, value):
        self.field(key).send_keys(Keys.CONTROL, "a", Keys.NULL, value, Keys.ENTER)

    def choose(self, key, value):
        Select(self.field(key)).select_by_value(value)

    def open_file(self, path):
        self.find("#files").send_keys(str(path))

    def drop(self, files):
        """`files` are texts by name."""
        self.browser.execute_script(
            """const dataTransfer = new DataTransfer();
            for (const [name, text] of Object.entries(arguments[0])) dataTransfer.items.add(new File([text], name));
            document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));""",
            files,
        )

    def open_example(self, name):
        Select(self.find("#examples")).select_by_value(name)

    def pin(self, count):
        self.press("Pin to compare")
        self.until(lambda: self.find("#pin-count").text == str(count))

    def study(self, view, label):
        self.find(f"#tab-{view}").click()
        self.press(label, f"#{view} form")
        self.wait_for(view)

    def downloaded(self, label, name):
        path = self.outside / name
        path.unlink(missing_ok=True)
        self.press(label)
        self.until(path.exists, f"{name} was not downloaded")
        return path.read_text()

    def assert_figures_are_those_of(self, result):
        self.assertEqual(self.figure("MFU"), f"{result['step']['mfu']:.1%}")
        self.assertEqual(self.figure("Goodput"), f"{result['run']['goodput']['mean']:.1%}")

    def yaml(self):
        return self.find("#scenario-editor textarea").get_property("value")

    def figure(self, label):
        return self.browser.find_element(By.XPATH, f'//dt[.="{label}"]/../dd').get_property("textContent")
