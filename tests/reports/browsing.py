"""What the tests of the HTML report share. Every test also fails on a console message or a request."""
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

import fixtures
from support import TOOL

QUIET = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--window-size=1440,1000"]
DEADLOCK = "pool is held across a call that can exit"


def program(variable, name):
    path = os.environ.get(variable) or shutil.which(name)
    if not path:
        raise RuntimeError(f"no {name}: run ci/setup test, or set {variable}")
    return path


def start_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = program("CHROMIUM", "chromium")
    for flag in QUIET + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=Service(program("CHROMEDRIVER", "chromedriver")), options=options)


class BrowserTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp(prefix="exitlint-"))
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        cls.browser = start_browser()
        cls.addClassCleanup(cls.browser.quit)
        cls.browser.get("about:blank")
        cls.browser.get_log("performance")

    def setUp(self):
        self.urls = set()
        self.project = self.folder / self._testMethodName
        self.project.mkdir()

    def visit(self, page, fragment=""):
        path = self.project / f"report{len(self.urls)}.html"
        path.write_text(page, encoding="utf-8")
        self.url = path.as_uri()
        self.urls.add(self.url)
        self.browser.get(self.url + fragment)

    def open(self, stored=None, fragment="", baseline=True):
        """Opens the report of results that were made by hand."""
        self.visit(fixtures.render(self.project, "html", stored or fixtures.varied(), baseline), fragment)

    def write(self, name, text):
        (self.project / name).write_text(text, encoding="utf-8")

    def exitlint(self, *arguments):
        """Runs the program in the test's own folder, and returns its output."""
        done = subprocess.run([TOOL, *arguments], cwd=self.project, capture_output=True, encoding="utf-8")
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return done.stdout

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])
        events = [json.loads(entry["message"])["message"] for entry in self.browser.get_log("performance")]
        requested = {event["params"]["request"]["url"] for event in events
                     if event["method"] == "Network.requestWillBeSent"}
        self.assertEqual(requested - {"data:,"}, self.urls)

    def one(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent)", selector)

    def expect(self, selector, *texts):
        """Waits until the selector's elements have these texts."""
        try:
            WebDriverWait(self.browser, 20, 0.02).until(lambda _: self.texts(selector) == list(texts))
        finally:
            self.assertEqual(self.texts(selector), list(texts))

    def press(self, *keys):
        self.browser.switch_to.active_element.send_keys(*keys)
