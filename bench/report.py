#!/usr/bin/env python3
"""Times the HTML report of many findings against that of one, in each browser. See docs/performance.md."""
from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Iterator

from scratch import write_project

TOP = Path(__file__).resolve().parents[1]
sys.path.append(str(TOP / "tests/reports"))
from browsers import BROWSERS  # noqa: E402

UNIT_FINDINGS = 25
DEPTH = 6  # of each chain of calls

PRELUDE = """#include <pthread.h>
#include <stdlib.h>
struct Request { int size, flags, status; };
int submit(Request *request);"""

# A frame has been painted when a task that was queued during it runs.
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
TIME_OPENING = f"{PAINTED}.then(arguments[0])"
WATCH_KEY = f"""window.keyTime = new Promise((done) => addEventListener("keydown", (event) =>
    addEventListener("input", () => {PAINTED}.then((now) => done(now - event.timeStamp)))))"""


def chain(name: str, last: str) -> Iterator[str]:
    """Functions from NAME_0, each of which calls the next. The last one runs `last` on a failure."""
    for depth in reversed(range(DEPTH)):
        action = f"{name}_{depth + 1}(request);" if depth < DEPTH - 1 else last
        yield (f"/* Stage {depth} of {name}. A request that fails here is passed on. */\n"
               f"static void {name}_{depth}(Request *request)\n{{\n    int status = submit(request);\n"
               f"    if (status != 0)\n        {action}\n    request->status = status;\n}}\n")


def deadlock(name: str) -> Iterator[str]:
    """An exit-deadlock with a cause of its own."""
    lock, unlock = (f"pthread_mutex_{verb}(&{name}_lock);" for verb in ("lock", "unlock"))
    yield f"static pthread_mutex_t {name}_lock = PTHREAD_MUTEX_INITIALIZER;\n"
    yield from chain(f"{name}_grow", "exit(1);")
    yield f"static void {name}_close()\n{{\n    {lock}\n    {unlock}\n}}\n"
    yield f"void {name}_open()\n{{\n    atexit({name}_close);\n}}\n"
    yield f"void {name}_add(Request *request)\n{{\n    {lock}\n    {name}_grow_0(request);\n    {unlock}\n}}\n"


def throwing(name: str, count: int) -> Iterator[str]:
    """Destructors that share one throw, and so one cause."""
    yield from chain(f"{name}_release", "throw status;")
    yield f"static void {name}_drop(Request *request)\n{{\n    {name}_release_0(request);\n}}\n"
    for kind in (f"{name.title()}Buffer{number}" for number in range(count)):
        yield f"struct {kind} {{\n    Request request;\n    ~{kind}();\n}};\n"
        yield f"{kind}::~{kind}()\n{{\n    {name}_drop(&request);\n}}\n"


def unit(name: str, count: int) -> str:
    shared = count // 5
    parts = [part for number in range(count - shared) for part in deadlock(f"{name}_pool{number}")]
    return "\n".join([PRELUDE, *parts, *throwing(name, shared)])


def write_report(tool: Path, folder: Path, count: int) -> Path:
    """Analyses a generated project with this many findings, and prints what its report holds."""
    write_project(folder, {f"device{number}.cpp": unit(f"device{number}", min(UNIT_FINDINGS, count - first))
                           for number, first in enumerate(range(0, count, UNIT_FINDINGS))})
    for form in ("json", "html"):
        with open(folder / f"report.{form}", "w") as output:
            if subprocess.run([tool, "check", "--format", form], cwd=folder, stdout=output).returncode != 1:
                raise SystemExit(f"{tool} failed, or found nothing")
    report = json.loads((folder / "report.json").read_text())
    findings, unproven = report["findings"], report["summary"]["unproven"]
    if len(findings) != count:
        raise SystemExit(f"the generated project has {len(findings)} findings, and should have {count}")
    steps = [sum(len(flow["steps"]) for flow in finding["flows"]) for finding in findings]
    page = folder / "report.html"
    print(f"Report of {count}, and {unproven} unproven behind the switch: "
          f"{page.stat().st_size / 1e6:.2f} MB, {min(steps)} to {max(steps)} steps a story")
    return page


def time_page(driver: Any, page: Path) -> tuple[float, float]:
    """Milliseconds from navigation to the first frame after the load, and from the first key of a search to its own."""
    driver.get("about:blank")
    driver.get(page.as_uri())
    opening = driver.execute_async_script(TIME_OPENING)
    driver.find_element("css selector", "#detail .step")  # fails unless a finding is shown
    driver.execute_script(WATCH_KEY)
    driver.find_element("css selector", "#filter-text").send_keys("7")
    return opening, driver.execute_async_script("window.keyTime.then(arguments[0])")


def time_browser(name: str, small: Path, large: Path, repeats: int) -> None:
    with ExitStack() as cleanup:
        browser = BROWSERS[name](cleanup)
        browser.resize(1440, 900)
        time_page(browser.driver, small)  # the browser is still starting
        rounds = [[time_page(browser.driver, page) for page in (small, large)] for _ in range(repeats)]
        version = browser.driver.capabilities["browserVersion"]
    for index, what in enumerate(["opening", "search key"]):
        one, many = (statistics.median(time[index] for time in times) for times in zip(*rounds))
        print(f"{name} {version}, {what}: {many:.0f} ms, {many / one:.1f} times the {one:.0f} ms of one finding")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, default=TOP / "build/exitlint", help="the program (default: %(default)s)")
    parser.add_argument("--findings", type=int, default=5000, help="in the large report (default: %(default)s)")
    parser.add_argument("--repeats", type=int, default=5, help="for each median (default: %(default)s)")
    parser.add_argument("--browsers", nargs="+", choices=BROWSERS, default=list(BROWSERS))
    options = parser.parse_args()
    print(f"Wall-clock medians of {options.repeats}; load {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory(prefix="exitlint-benchmark-") as work:
        small = write_report(options.tool.resolve(), Path(work, "small"), 1)
        large = write_report(options.tool.resolve(), Path(work, "large"), options.findings)
        for name in options.browsers:
            time_browser(name, small, large, options.repeats)


if __name__ == "__main__":
    main()
