"""The page explains itself, to a finger, a keyboard and a screen reader too."""

import json
import os
from pathlib import Path

from selenium.webdriver.common.keys import Keys
from served import JOB, BrowserCase, run_json


class Words(BrowserCase):
    def keys(self, *keys):
        for key in keys:
            self.browser.switch_to.active_element.send_keys(key)
        return self.browser.switch_to.active_element

    def test_every_figure_has_a_definition(self):
        self.visit()
        for term in self.find_all("#figures button"):
            term.send_keys(Keys.ENTER)
            self.assertRegex(self.find("#meaning").text, f"^{term.text}: [A-Z].{{30}}")
        heading = self.find("#run .facts details.term")
        heading.find_element("tag name", "summary").click()
        self.assertIn("update of the model's weights", heading.text)
        self.field("recovery").send_keys("")
        self.assertIn("operator", self.find("#help").text)

    def test_memory_is_one_figure(self):
        self.visit()
        self.pin(1)
        self.enter("training.global_batch", "128")
        self.wait_for_yaml("128")
        self.pin(2)
        memory = self.figure("Memory")
        self.assertIn(f"{memory} of 85.5 GB", self.find("#run .facts").text)
        self.assertIn("a GPU has 85.5 GB", self.find("#run .report").get_property("textContent"))
        self.study("compare", "Compare")
        self.assertIn(f"Memory {memory}", self.find("#pins").text)
        self.assertEqual(self.find_all("#compare td[data-label=memory]")[-1].text.count(memory), 1)

    def test_what_is_off_looks_off_and_a_search_finds_prices(self):
        self.visit()
        self.press("All others")
        self.assertEqual(self.field("checkpoint.tiers.memory.interval").get_property("value"), "")
        self.assertEqual(self.field("checkpoint.tiers.memory.interval").get_attribute("placeholder"), "off")
        self.find("#filter").send_keys("price")
        self.assertTrue(self.field("platform.cost.switch").is_displayed())
        self.press("To buy a node", "#main-matches")
        self.assertEqual(self.browser.switch_to.active_element, self.field("platform.cost.node"))

    def test_advice_is_a_button_in_the_pages_words(self):
        self.visit(scenario=JOB + "failures: none\n")
        self.enter("failures.scale", "4")
        self.wait_for_yaml("scale: 4")
        self.assertIn("no effect", self.find("#main-keys").text)
        self.assertNotRegex(self.find("#run").text, r"--|-:\d")
        self.press("Give it typical faults")
        self.wait_for_yaml("base: typical")
        self.assertNotEqual(self.browser.switch_to.active_element.tag_name, "body")
        self.press("See what to fix first")
        self.wait_for("tune")
        self.assertNotIn("--", self.find("#tune").text)

    def test_the_step_comes_before_the_goodput(self):
        self.visit()
        slow = JOB.replace("100B", "100T").replace("replicas: 20", "replicas: 100000")
        self.browser.execute_script("location.hash = new URLSearchParams({scenario: arguments[0]})", slow)
        self.until(lambda: self.figure("Goodput") == "…")
        self.assertEqual(self.figure("MFU"), f"{run_json(JOB)['step']['mfu']:.1%}")

    def test_a_shared_cluster_has_fair_shares_within_its_size(self):
        self.visit(view="cluster")
        self.find("#cluster input").send_keys("simulation.duration=2d")
        self.study("cluster", "Run the cluster")
        charts = [json.loads(data.get_property("textContent")) for data in self.find_all("#cluster canvas + script")]
        lines = [line for chart in charts for line in chart["data"]["datasets"] if "fair share" in line["label"]]
        self.assertLessEqual(max(point["y"] for line in lines for point in line["data"]), 128)
        self.assertEqual(len(self.find_all("#cluster td[data-label='mean wait']")), 4, "two jobs, and two sizes")

    def test_a_phone_shows_an_error_and_two_tables_of_time(self):
        self.resize(390, 800)
        self.visit()
        headings = [table.text.split()[:2] for table in self.find_all("#run table:not(.facts)")]
        self.assertIn(["The", "step"], headings)
        self.assertIn(["The", "run"], headings)
        self.choose("parallelism.pipeline", "64")
        self.wait_for_yaml("pipeline: 64", "failed")
        box = self.browser.execute_script("return arguments[0].getBoundingClientRect()", self.find("#run .problem"))
        self.assertTrue(0 <= box["top"] < box["bottom"] <= 800, box)

    def test_each_step_is_a_few_keys_from_the_last(self):
        self.visit()
        self.field("platform.nodes").send_keys(Keys.UP)
        self.wait_for_yaml("nodes: 8")
        self.assertEqual(self.keys(Keys.ESCAPE, *[Keys.TAB] * 3), self.find("#pin"))
        self.keys(Keys.ENTER)
        self.until(lambda: self.find("#pin-count").text == "1")
        self.find("#tab-run").send_keys(Keys.RIGHT)
        self.keys(Keys.RIGHT, Keys.RIGHT, *[Keys.TAB] * 3, Keys.ENTER)
        self.wait_for("tune")
        self.assertEqual(self.browser.switch_to.active_element.text, "Tune the interval")
        self.assertIn("Done.", self.find("#tune [role=status]").get_property("textContent"))

    def test_axe_finds_no_fault(self):
        self.visit()
        self.browser.execute_script(Path(os.environ["AXE"]).read_text())
        self.pin(1)
        self.choose("platform.gpu", "h200-sxm")
        self.wait_for_yaml("h200")
        self.pin(2)
        for show in (
            lambda: None,
            lambda: self.press("All others"),
            lambda: self.study("compare", "Compare"),
            lambda: self.study("tune", "Tune the interval"),
            lambda: self.study("search", "Find the best layout"),
        ):
            show()
            # A result fades in.
            self.until(lambda: not self.browser.execute_script("return document.getAnimations().length"))
            found = self.browser.execute_async_script("axe.run().then(({violations}) => arguments[0](violations))")
            self.assertEqual([(fault["id"], fault["nodes"][0]["html"]) for fault in found], [])
