"""What the tests of the HTML report share. Every test also fails on a console message or a request.

TEST_BROWSER is chromium, the default, or firefox. All the tests of one process use one browser.
"""
from __future__ import annotations

import atexit
import functools
import os
import subprocess
import tempfile
import unittest
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Callable

from selenium.common.exceptions import TimeoutException
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

import fixtures
from browsers import BROWSERS, Chromium, Firefox

TOOL = Path(os.environ.get("EXITLINT", fixtures.REPOSITORY / "build/exitlint")).resolve()
DEADLOCK = "pool is held across a call that can exit"
DESKTOP = (1440, 900)

ADD_PASTE_BOX = """
    const box = document.body.appendChild(document.createElement("textarea"));
    box.style = "position: fixed; top: 0; left: 0; z-index: 1000";
    return box;"""
IN_VIEW = """
    const [selector, done] = arguments;
    const node = document.querySelector(selector);
    if (!node) return done(false);
    const observer = new IntersectionObserver(([{isIntersecting, intersectionRect: seen, boundingClientRect: all}]) => {
        observer.disconnect();
        const top = document.elementFromPoint(seen.x + seen.width / 2, seen.y + seen.height / 2);
        done(isIntersecting && all.width - seen.width <= 1 && all.height - seen.height <= 1
             && node.contains(top));
    });
    observer.observe(node);"""


@functools.cache
def shared_browser() -> Chromium | Firefox:
    with ExitStack() as cleanup:
        engine = BROWSERS[os.environ.get("TEST_BROWSER", "chromium")](cleanup)
        atexit.register(cleanup.pop_all().close)
    return engine


class BrowserTest(unittest.TestCase):
    def setUp(self) -> None:
        self.engine = shared_browser()
        self.browser = self.engine.driver
        self.urls: set[str] = set()
        folder = tempfile.TemporaryDirectory(prefix="exitlint-")
        self.addCleanup(folder.cleanup)
        self.project = Path(folder.name) / self._testMethodName
        self.project.mkdir()
        self.resize(*DESKTOP)

    def tearDown(self) -> None:
        self.assertEqual([*self.engine.take_messages(), *self.engine.take_requests() - self.urls], [])

    def visit(self, page: str, fragment: str = "") -> None:
        path = self.project / f"report{len(self.urls)}.html"
        path.write_text(page, encoding="utf-8")
        self.url = path.as_uri()
        self.urls.add(self.url)
        self.browser.get(self.url + fragment)
        # Firefox does not wait for a page whose fragment is that of the last one.
        self.eventually(lambda: self.browser.execute_script("return [location.pathname, document.readyState]"),
                        [self.url.removeprefix("file://"), "complete"])

    def open(self, stored: fixtures.Json | None = None, fragment: str = "", baseline: bool = True) -> None:
        """Opens the report of results that were made by hand."""
        self.visit(fixtures.render(self.project, "html", stored or fixtures.varied(), baseline), fragment)

    def write(self, name: str, text: str) -> None:
        (self.project / name).write_text(text, encoding="utf-8")

    def exitlint(self, *arguments: str) -> str:
        """Runs the program in the test's own folder, and returns its output."""
        done = subprocess.run([TOOL, *arguments], cwd=self.project, capture_output=True, encoding="utf-8")
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return done.stdout

    def wait(self) -> Any:
        return WebDriverWait(self.browser, 20, 0.02)

    def one(self, selector: str) -> Any:
        """Waits for the selector's first element."""
        return self.wait().until(lambda _: self.browser.find_element(By.CSS_SELECTOR, selector), f"no {selector}")

    def texts(self, selector: str) -> Any:
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent)", selector)

    def eventually(self, read: Callable[[], object], expected: object) -> None:
        """Waits until `read` returns what is expected."""
        with suppress(TimeoutException):
            self.wait().until(lambda _: read() == expected)
            return
        self.assertEqual(read(), expected)

    def expect(self, selector: str, *texts: str) -> None:
        """Waits until the selector's elements have these texts."""
        self.eventually(lambda: self.texts(selector), list(texts))

    def press(self, *keys: str) -> None:
        """An element's send_keys() would first scroll to that element, which a keyboard does not."""
        ActionChains(self.browser).send_keys(*keys).perform()  # type: ignore[no-untyped-call]

    def resize(self, width: int, height: int) -> None:
        """Gives the page a viewport of this size, for the rest of the test."""
        self.engine.resize(width, height)
        self.eventually(lambda: self.browser.execute_script("return [innerWidth, innerHeight]"), [width, height])

    def clipboard(self) -> str:
        """Pastes the clipboard into a box that is added for the purpose, and returns the text."""
        focused = self.browser.switch_to.active_element
        box = self.browser.execute_script(ADD_PASTE_BOX)
        box.send_keys(Keys.CONTROL, "v")
        return str(self.browser.execute_script(
            "const [box, focused] = arguments; box.remove(); focused.focus({preventScroll: true}); return box.value",
            box, focused))

    def in_view(self, selector: str) -> bool:
        """Whether all of the selector's first element is on the screen, with nothing over its middle."""
        return bool(self.browser.execute_async_script(IN_VIEW, selector))
