"""The page, used as a person would."""

import subprocess

from selenium.webdriver.common.keys import Keys
from served import JOB, REPOSITORY, BrowserCase, run_json

MARKUP = "</script><img id=injected src=x>"
# It would take minutes, so it is still running whenever a test looks.
ENDLESS_JOB = JOB.replace("100B", "100T").replace("replicas: 20", "replicas: 100000") + "failures: {scale: 5}\n"
PLAN = """\
work: {job: job.yaml}
candidates: {old: {gpu: h100-sxm, nodes: 2}, new: {gpu: h200-sxm, nodes: 2}}
limits: {deadline: 90d, budget: 9M}
"""


class Page(BrowserCase):
    def runs_under_way(self):
        children = subprocess.run(["pgrep", "-P", str(self.server.pid)], capture_output=True, text=True, check=False)
        return children.stdout.split()

    def assert_figures_are_those_of_the_yaml(self):
        self.assert_figures_are_those_of(run_json(self.yaml()))

    def test_controls_yaml_address_and_downloads_stay_in_step(self):
        self.visit()
        self.assertEqual(self.yaml(), JOB)
        self.assertEqual(self.field("platform.fabric.oversubscription").get_property("value"), "1")
        self.choose("platform.gpu", "h200-sxm")
        self.slider("platform.nodes").send_keys(Keys.RIGHT)
        self.wait_for_yaml("nodes: 8")
        self.assertIn("On 64 h200-sxm GPUs", self.find("#run header").text, "the written replicas are let go")

        self.press("All others")
        self.find("#filter").send_keys("cuda graphs")
        self.assertFalse(self.field("training.precision").is_displayed())
        self.find("#filter").send_keys(Keys.CONTROL, "a", Keys.NULL, "tensor_overlap")
        self.field("training.software.tensor_overlap").click()
        self.wait_for_yaml("tensor_overlap: false")
        self.press("Reset", "#key-groups")
        self.until(lambda: "tensor_overlap" not in self.yaml())
        self.find("#filter").send_keys(Keys.CONTROL, "a", Keys.NULL, "simulation.replicas")
        self.press("Reset", "#key-groups")
        self.until(lambda: self.field("simulation.replicas").get_property("value") == "1000")

        self.press("YAML", "#editors")
        self.find("#scenario-editor textarea").send_keys(Keys.CONTROL, Keys.END, Keys.NULL, "failures: {scale: 9}")
        self.wait_for_yaml("scale: 9")
        self.assertEqual(self.field("failures.scale").get_property("value"), "9")
        self.assert_figures_are_those_of_the_yaml()
        charts = len(self.find_all("canvas"))
        self.assertGreater(charts, 0)
        drawn = "return Object.keys(Chart.instances).length"
        self.until(lambda: self.browser.execute_script(drawn) == charts, "each chart is drawn, and no old one is kept")

        text = self.yaml()
        self.until(lambda: "scale%3A+9%7D" in self.browser.current_url)
        self.browser.refresh()
        self.wait_for("run")
        self.assertEqual(self.yaml(), text)
        self.press("Download YAML")
        self.press("Download report")
        self.until(lambda: (self.outside / "job.yaml").exists() and (self.outside / "job-run.html").exists())
        self.assertEqual((self.outside / "job.yaml").read_text(), text)
        self.assertIn(self.figure("MFU"), (self.outside / "job-run.html").read_text())

    def test_an_address_from_the_last_release_opens(self):
        fragment = (REPOSITORY / "tests/released/stored/address.txt").read_text().strip()
        self.browser.get("about:blank")
        self.browser.get(f"{self.address}#{fragment}")
        self.wait_for("run")
        self.assertIn("h200-sxm GPUs", self.find("#run header").text)
        self.assertEqual(self.field("failures.scale").get_property("value"), "2")
        self.assert_figures_are_those_of_the_yaml()

    def test_an_error_is_at_its_field_and_the_last_result_stays(self):
        self.visit()
        headline = self.find("#run h1").text
        self.enter("training.global_batch", "61")
        self.wait_for_yaml("61", "failed")
        self.assertEqual(self.field("training.global_batch").get_attribute("aria-invalid"), "true")
        self.assertEqual(self.find("#run h1").text, headline)
        self.assertIn("Out of date", self.find("#run .status").text)
        self.press("Use 56", "#main-keys")
        self.wait_for_yaml("global_batch: 56")
        self.assertEqual(self.find_all("[aria-invalid=true]"), [])

        self.choose("parallelism.pipeline", "64")
        self.wait_for_yaml("pipeline: 64", "failed")
        self.press("Let trainsim choose", "#run")
        self.wait_for_yaml("parallelism: auto")
        self.find("#automatic-layout").click()
        self.wait_for_yaml("micro_batch")
        self.assert_figures_are_those_of_the_yaml()

        self.press("YAML", "#editors")
        self.find("#scenario-editor textarea").send_keys(Keys.CONTROL, Keys.END, Keys.NULL, "recovery: {")
        self.wait_for_yaml("recovery: {", "failed")
        self.assertIn("Line", self.find("#scenario-editor .error").text)

    def test_a_change_or_the_button_ends_a_run(self):
        self.visit()
        self.browser.execute_script("location.hash = new URLSearchParams({scenario: arguments[0]})", ENDLESS_JOB)
        self.until(lambda: "%" in self.find("#run .status").text, "no progress was shown")
        (older,) = self.runs_under_way()
        self.slider("failures.scale").send_keys(Keys.RIGHT)
        self.until(lambda: self.runs_under_way() and older not in self.runs_under_way())
        self.until(lambda: self.find("#run .cancel").is_displayed())
        self.press("Cancel", "#run")
        self.wait_for("run", "cancelled")
        self.until(lambda: not self.runs_under_way())

    def test_pins_are_compared_and_a_name_stays_text(self):
        self.visit(scenario=f"name: '{MARKUP}'\nbase: job.yaml\n")
        self.assertIn(MARKUP, self.find("#run h1").text)
        self.find("#pin-name").send_keys(MARKUP, Keys.ENTER)
        self.enter("platform.nodes", "8")
        self.wait_for_yaml("nodes: 8")
        self.assertIn("On 64 h100-sxm GPUs", self.find("#run header").text, "a base's replicas are let go too")
        self.press("Pin")
        self.until(lambda: self.find("#pin-count").text == "2")
        self.find("#tab-compare").click()
        self.press("Compare", "#compare")
        self.wait_for("compare")
        for name in (MARKUP, "64 h100-sxm"):
            self.assertIn(name, self.find("#compare .report").text)
        self.assertEqual(self.find_all("#injected"), [])
        self.press("Open", "#pins")
        self.until(lambda: "nodes" not in self.yaml())

    def test_a_layout_is_used_and_the_others_stay_with_their_gains(self):
        self.visit()
        self.study("search", "Find the best layout")
        rows = self.find_all("#search .offers li")
        self.assertRegex(rows[0].text, r"\d m?s, [\d.]+% faster than now")
        layout = rows[0].text.partition(":")[0]
        self.press("Use the fastest")
        self.wait_for_yaml("micro_batch")
        self.assertEqual(run_json(self.yaml())["layout"], layout)
        self.assertIn("gradient_precision: fp32", self.yaml())
        self.wait_for("search")
        self.assertIn("in use", rows[0].text)
        self.assertIn("slower than now", rows[-1].text)
        self.enter("platform.nodes", "8")
        self.wait_for("search", "stale")

    def test_an_interval_is_found_and_applied(self):
        self.visit()
        self.find("#tab-tune").click()
        self.find("#tune input").send_keys("1min 3 min, 30min", Keys.ENTER)
        self.wait_for("tune")
        self.assertEqual(self.find("#tune .offers").text.count("restart in"), 3)
        self.assertRegex(self.find("#tune .report").get_property("innerHTML"), r'"name":"[\d.]+ \w+: [\d.]+%"')
        self.press("restart in 30 min")
        self.wait_for_yaml("restart: 30min")
        self.assertIn("interval:", self.yaml())

    def test_a_lever_can_be_tried(self):
        self.visit()
        before = float(self.figure("Goodput").rstrip("%"))
        self.find("#tab-tune").click()
        self.press("Tune the interval")
        self.wait_for("tune")
        self.assertIn("What to fix first", self.find("#tune").text)
        self.press("Try shorter stops")
        self.wait_for_yaml("fix:")
        self.until(lambda: float(self.figure("Goodput").rstrip("%")) > before, "the goodput did not rise")

    def test_a_plan_and_a_cluster_run(self):
        self.visit()
        (self.outside / "quotes.yaml").write_text(PLAN)
        self.open_file(self.outside / "quotes.yaml")
        self.until(lambda: self.find("#plan").is_displayed())
        self.press("Run the plan")
        self.wait_for("plan")
        self.assertRegex(self.find("#plan h1").text, r'^Buy \d+ .* from the quote "(old|new)"')

        self.open_example("cluster/placement.yaml")
        self.until(lambda: self.find("#cluster").is_displayed())
        self.assertIn("jobs:", self.find("#cluster-editor textarea").get_property("value"))
        self.find("#cluster input").send_keys("simulation.duration=1d")
        self.press("Run the cluster")
        self.wait_for("cluster")

    def test_a_config_is_dropped_and_a_log_is_imported(self):
        self.visit()
        self.drop({"config.json": (REPOSITORY / "tests/data/config.json").read_text()})
        self.wait_for_yaml("experts: 16")
        self.assert_figures_are_those_of_the_yaml()

        self.open_file(REPOSITORY / "scenarios/own-cluster/flags.txt")
        self.until(lambda: "number of GPUs" in self.find("#import").text)
        self.find("#import [name='--gpus']").send_keys("64", Keys.ENTER)
        self.wait_for_yaml("nodes: 8")
        self.assertIn("h100-sxm is assumed", self.find("#notice").text)

    def test_the_keyboard_and_a_phone(self):
        self.resize(390, 800)
        self.visit()
        self.open_example("failures/spot.yaml")
        self.wait_for_yaml("spot")
        self.find("#tab-run").send_keys(Keys.END)
        for view in ("cluster", "plan", "tune", "search", "compare", "run"):
            self.assertTrue(self.find(f"#{view}").is_displayed(), view)
            self.assertLessEqual(self.find("html").get_property("scrollWidth"), 390, view)
            self.browser.switch_to.active_element.send_keys(Keys.LEFT)
        unnamed = """return [...document.querySelectorAll("input:not([hidden]), select, textarea")]
            .filter((control) => !control.labels.length && !control.ariaLabel).map((control) => control.outerHTML)"""
        self.assertEqual(self.browser.execute_script(unnamed), [])
