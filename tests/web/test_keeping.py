"""The page loses no work, and shows no result that is not that of its inputs."""

import json
import subprocess

from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.keys import Keys
from served import JOB, PROGRAM, REPOSITORY, BrowserCase, run_json


def shipped(*paths):
    return {(REPOSITORY / path).name: (REPOSITORY / path).read_text() for path in paths}


def run_shipped(path):
    return json.loads(subprocess.run([PROGRAM, "run", REPOSITORY / path, "--json"], capture_output=True).stdout)


class Keeping(BrowserCase):
    def test_back_and_forward_move_through_what_was_opened(self):
        self.visit()
        self.enter("training.global_batch", "128")
        self.wait_for_yaml("global_batch: 128")
        edited = self.yaml()
        for leave in (
            lambda: self.open_example("mlperf/lora-8-h100.yaml"),
            lambda: self.find("#examples").send_keys(Keys.DOWN),
            lambda: self.drop({"other.yaml": JOB}),
        ):
            leave()
            self.until(lambda: self.yaml() != edited)
            self.until(lambda: "global_batch%3A+128" not in self.browser.current_url)
            opened = self.yaml()
            self.browser.back()
            self.until(lambda: self.yaml() == edited, "Back lost the edit")
            self.browser.forward()
            self.until(lambda opened=opened: self.yaml() == opened)
            self.browser.back()
            self.wait_for_yaml(edited)

    def test_the_address_holds_the_pins_and_the_studies(self):
        self.visit()
        ActionChains(self.browser).double_click(self.find("#pin")).perform()
        self.choose("platform.fabric.routing", "ecmp")
        self.wait_for_yaml("ecmp")
        self.assertEqual(self.find("#pin-count").text, "1", "a double click makes one pin")
        self.pin(2)
        self.find("#tab-tune").click()
        self.find("#tune input").send_keys("2min", Keys.ENTER)
        self.wait_for("tune")
        self.until(lambda: "tune.ran" in self.browser.current_url)
        address = self.browser.current_url

        self.visit()
        self.assertEqual(self.find("#pin-count").text, "2", "the browser keeps them for a bare address")
        self.browser.execute_script("localStorage.clear()")
        self.browser.get("about:blank")
        self.browser.get(address)
        self.wait_for("tune")
        self.assertEqual(self.find("#tune input").get_property("value"), "2min")
        self.study("compare", "Compare")
        names = [name.text for name in self.find_all("#pins strong")]
        self.assertEqual(names, ["32 h100-sxm", "32 h100-sxm (routing ecmp)"])
        axes = json.loads(self.find("#compare figure script").get_property("textContent"))["options"]["scales"]
        self.assertGreater(axes["x"]["suggestedMax"] / axes["x"]["suggestedMin"], 1.05, "a tiny gap looks tiny")

    def test_a_price_stays_with_its_gpu(self):
        self.visit()
        self.enter("platform.cost.node", "200000")
        self.wait_for_yaml("200000")
        self.pin(1)
        self.choose("platform.gpu", "gb200")
        self.wait_for_yaml("gb200")
        self.assertNotIn("200000", self.yaml())
        self.assertIn("price", self.find("#notice").text)
        self.assertEqual(self.field("gpus").get_property("value"), "16", "a GB200 node has four GPUs")
        self.enter("gpus", "32")
        self.wait_for_yaml("nodes: 8")
        self.assertIn("$200,000 a node", self.find("#pins").get_property("textContent"))

    def test_a_price_in_a_platforms_file_is_reset_too_and_a_removed_pin_comes_back(self):
        self.visit()
        job = JOB.replace("{gpu: h100-sxm, nodes: 4}", "quote.yaml")
        self.drop({"priced.yaml": job, "quote.yaml": "{gpu: h100-sxm, nodes: 4, cost: {node: 123456}}"})
        self.wait_for_yaml("quote.yaml")
        self.choose("platform.gpu", "b200")
        self.wait_for_yaml("b200")
        self.pin(1)
        self.find("#tab-compare").click()
        self.assertNotIn("123,456", self.find("#pins").text)
        self.press("Remove")
        self.press("Put back")
        self.assertEqual(self.find("#pin-count").text, "1")

    def test_a_study_is_out_of_date_once_its_options_change(self):
        self.visit()
        self.study("tune", "Tune the interval")
        self.find("#tune input").send_keys("9min")
        self.wait_for("tune", "stale")
        self.assertIn("Out of date", self.find("#tune .status").text)
        self.assertFalse(self.find("#download-report").is_enabled())

    def test_a_layout_is_fixed_only_for_the_cluster_as_it_stands(self):
        self.visit()
        self.find("#automatic-layout").click()
        self.wait_for_yaml("parallelism: auto")
        self.browser.execute_script(
            """Object.assign(arguments[0], {value: "8"}).dispatchEvent(new Event("input"));
            arguments[0].dispatchEvent(new Event("change"));
            document.getElementById("automatic-layout").click();""",
            self.field("platform.nodes"),
        )
        self.wait_for_yaml("micro_batch")
        self.assertEqual(run_json(self.yaml())["gpus"]["working"], 64)

    def test_a_dropped_config_brings_its_warnings_and_leaves_with_its_name(self):
        self.visit()
        self.open_example("llama3-8b-h100-xml.yaml")
        self.wait_for_yaml("# Llama 3 8B")
        config = {"model_type": "novel", "num_hidden_layers": 4, "hidden_size": 1024, "num_attention_heads": 8}
        self.drop({"novel.json": json.dumps({**config, "intermediate_size": 4096, "vocab_size": 32000})})
        self.wait_for_yaml("hidden: 1024")
        self.assertRegex(self.find("#notice").text, "Warning: .*novel")
        self.assertTrue(self.find("#run h1").text.startswith("novel:"))
        self.choose("model", "llama3-8b")
        self.wait_for_yaml("model: llama3-8b")
        self.assertTrue(self.find("#run h1").text.startswith("llama3-8b:"))
        self.assertNotRegex(self.downloaded("Download YAML", "llama3-8b.yaml"), "novel|#")

    def test_a_scenario_is_dropped_with_the_files_that_it_names(self):
        self.visit()
        self.drop(shipped("scenarios/llama3-405b.yaml"))
        self.wait_for_yaml("llama3-405b", "failed")
        self.assertIn("Drop it on the page", self.find("#run .problem").text)
        self.drop(shipped("platforms/llama3-cluster.yaml"))
        self.wait_for_yaml("platform: llama3-cluster.yaml")
        self.assert_figures_are_those_of(run_shipped("scenarios/llama3-405b.yaml"))

        own = "scenarios/own-cluster/"
        self.drop(shipped(own + "incidents.csv", own + "llama3-8b.yaml"))
        self.wait_for_yaml("incidents.csv")
        self.until(lambda: "incidents.csv" in self.browser.current_url)
        self.browser.refresh()
        self.wait_for("run")
        self.assert_figures_are_those_of(run_shipped(own + "llama3-8b.yaml"))
        self.pin(1)
        self.enter("recovery.restart", "1h")
        self.wait_for_yaml("restart: 1h")
        self.pin(2)
        self.study("compare", "Compare")

    def test_a_downloaded_report_says_what_it_is_and_how_to_repeat_it(self):
        self.visit()
        self.enter("platform.cost.node", "200000")
        self.wait_for_yaml("200000")
        page = self.downloaded("Download report", "job-run.html")
        header = page[page.index("<header>") : page.index("</header>")]
        for given in ("llama3-8b", "h100-sxm", "200000"):
            self.assertIn(given, header)
        self.assertRegex(page, r">trainsim run job\.yaml .*--html report\.html</code>")
        self.assertIn("global_batch: 64", page)
        self.assertNotIn("/tmp/", page)
        self.assertLess(page[page.index('id="inputs"') :].count("<tr>"), 40)
