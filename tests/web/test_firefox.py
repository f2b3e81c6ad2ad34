"""The main path again, in Firefox. Debian has no geckodriver, so this runs only where one is on the PATH."""

import os
import shutil
import unittest

from selenium import webdriver
from selenium.webdriver.firefox.service import Service
from served import BrowserCase, run_json


@unittest.skipUnless(shutil.which("geckodriver") and shutil.which("firefox-esr"), "needs geckodriver and firefox-esr")
class Firefox(BrowserCase):
    @classmethod
    def start_browser(cls):
        options = webdriver.FirefoxOptions()
        options.binary_location = shutil.which("firefox-esr")
        options.add_argument("-headless")
        return webdriver.Firefox(service=Service(shutil.which("geckodriver"), log_path=os.devnull), options=options)

    def setUp(self):
        self.browser.set_window_size(1200, 900)

    def tearDown(self):
        """Firefox's driver does not give the console's messages."""

    def test_designs_are_changed_pinned_and_compared_and_back_returns(self):
        self.visit()
        self.pin(1)
        self.choose("platform.gpu", "h200-sxm")
        self.wait_for_yaml("h200")
        self.assert_figures_are_those_of(run_json(self.yaml()))
        self.pin(2)
        self.study("compare", "Compare")
        self.assertIn("32 h200-sxm", self.find("#compare .report").text)
        edited = self.yaml()
        self.open_example("mlperf/lora-8-h100.yaml")
        self.wait_for_yaml("lora")
        self.browser.back()
        self.wait_for_yaml(edited)
        self.browser.refresh()
        self.wait_for("compare")
        self.assertEqual(self.find("#pin-count").text, "2")
