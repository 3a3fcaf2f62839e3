"""Starts Chromium or Firefox with no window and no network, and does what WebDriver has no command for."""
from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from marionette import Marionette

CHROMIUM_FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
                  "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--window-size=1440,1000"]

# Marionette turns off more, such as first-run pages, but only once Firefox has started.
FIREFOX_PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "extensions.update.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "telemetry.fog.test.localhost_port": -1,
    "browser.safebrowsing.update.enabled": False,
    "browser.region.network.url": "",
    "browser.newtabpage.enabled": False,
    "browser.newtab.preload": False,
    "browser.topsites.contile.enabled": False,
    "dom.push.connection.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
}

WATCH_REQUESTS = """
    window.requested = [];
    Services.obs.addObserver((channel) => window.requested.push(channel.QueryInterface(Ci.nsIChannel).URI.spec),
                             "http-on-opening-request");"""
TAKE_ERRORS = """
    const errors = Services.console.getMessageArray().map(String);
    Services.console.reset();
    return errors.filter((error) => error.includes('{file: "file:'));"""
TAKE_LOGS = """
    const storage = Components.classes["@mozilla.org/consoleAPI-storage;1"]
        .getService(Components.interfaces.nsIConsoleAPIStorage);
    const logs = storage.getEvents().filter((event) => event.filename.startsWith("file:"));
    storage.clearEvents();
    return logs.map((event) => event.arguments.join(" "));"""
RESIZE = """
    const [width, height] = [...arguments].map((size) => `${size}px`);
    Object.assign(gBrowser.selectedBrowser.style, {width, height});"""


def program(variable: str, *names: str) -> str:
    path = os.environ.get(variable) or next(filter(None, map(shutil.which, names)), None)
    if not path:
        raise RuntimeError(f"no {names[0]}: run ci/setup test, or set {variable}")
    return path


class Chromium:
    """Runs until `cleanup` is closed."""

    def __init__(self, cleanup: ExitStack) -> None:
        options: Any = webdriver.ChromeOptions()
        options.binary_location = program("CHROMIUM", "chromium")
        for flag in CHROMIUM_FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver: Any = webdriver.Chrome(service=Service(program("CHROMEDRIVER", "chromedriver")), options=options)
        cleanup.callback(self.driver.quit)
        self.driver.get("about:blank")
        self.take_requests()

    def resize(self, width: int, height: int) -> None:
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                    {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def take_messages(self) -> list[str]:
        """What pages have put on the console since the last call, with their errors and breaches of policy."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def take_requests(self) -> set[str]:
        """The addresses that were asked for since the last call."""
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        return {event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent"} - {"data:,"}


def wait_for_port(firefox: subprocess.Popen[bytes], profile: Path) -> int:
    file = profile / "MarionetteActivePort"
    deadline = time.monotonic() + 300
    while firefox.poll() is None and time.monotonic() < deadline:
        if file.exists() and (port := file.read_text()):
            return int(port)
        time.sleep(0.05)
    raise RuntimeError("Firefox did not start:\n" + (profile / "output").read_text(errors="replace"))


class Firefox:
    """As Chromium, but it shows no request for a file, and forgets console.log() calls along with their page."""

    def __init__(self, cleanup: ExitStack) -> None:
        profile = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="exitlint-firefox-")))
        (profile / "user.js").write_text("".join(f'user_pref("{name}", {json.dumps(value)});\n'
                                                 for name, value in FIREFOX_PREFERENCES.items()))
        command = [program("FIREFOX", "firefox-esr", "firefox"), "--headless", "--no-remote", "--marionette",
                   "--remote-allow-system-access", "--profile", str(profile), "about:blank"]
        # Without the second variable, a release of Firefox ignores services.settings.server.
        environment = {**os.environ, "HOME": str(profile), "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
        with open(profile / "output", "w") as output:
            process = cleanup.enter_context(subprocess.Popen(command, env=environment, stdout=output, stderr=output))
        cleanup.callback(process.terminate)
        self.marionette = Marionette(wait_for_port(process, profile))
        self.driver: Any = webdriver.Remote(self.marionette, options=webdriver.FirefoxOptions())
        cleanup.callback(self.driver.quit)
        self.run_outside_page(WATCH_REQUESTS)

    def run_outside_page(self, script: str, *arguments: object) -> Any:
        self.marionette.send("Marionette:SetContext", {"value": "chrome"})
        try:
            return self.driver.execute_script(script, *arguments)
        finally:
            self.marionette.send("Marionette:SetContext", {"value": "content"})

    def resize(self, width: int, height: int) -> None:
        self.run_outside_page(RESIZE, width, height)

    def take_messages(self) -> list[str]:
        logs = self.driver.execute("w3cExecuteScript", {"script": TAKE_LOGS, "args": [], "sandbox": "system"})
        return [*self.run_outside_page(TAKE_ERRORS), *logs["value"]]

    def take_requests(self) -> set[str]:
        return set(self.run_outside_page("return window.requested.splice(0)"))


BROWSERS: dict[str, type[Chromium] | type[Firefox]] = {"chromium": Chromium, "firefox": Firefox}
