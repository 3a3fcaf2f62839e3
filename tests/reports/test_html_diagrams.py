"""The HTML report's diagrams, in a browser."""
import json
import re
import shutil

from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

import fixtures
from browsing import DEADLOCK, BrowserTest
from fitting import WIDTHS, misfits

LONG = "runtime_implementation_details::level_zero_backend::the_mutex_that_guards_all_outstanding_allocations_"

# For each arrow of the ring, the texts of the boxes that it starts and ends on.
RING = """
    const ring = document.querySelector(".cycle");
    const origin = ring.getBoundingClientRect();
    const boxAt = ({x, y}) => [...ring.querySelectorAll(":scope > div")].find((box) => {
        const {left, right, top, bottom} = box.getBoundingClientRect();
        const [pageX, pageY] = [x + origin.x, y + origin.y];
        return pageX > left - 2 && pageX < right + 2 && pageY > top - 2 && pageY < bottom + 2;
    });
    return [...ring.querySelectorAll(".run")].map((path) => [0, path.getTotalLength()].map((length) =>
        boxAt(path.getPointAtLength(length))?.querySelector("strong, .subject").textContent));"""


def ring_of(locks):
    return [pair for number, lock in enumerate(locks, 1)
            for pair in ([lock, f"Thread {number}"], [f"Thread {number}", locks[number % len(locks)]])]


def cycle_source(prefix, count):
    scope, _, name = prefix.rpartition("::")
    locks = [f"{name}{number}" for number in range(count)]
    work = [f"void *work{n}(void *) {{\n pthread_mutex_lock(&{a});\n pthread_mutex_lock(&{b});\n"
            f" pthread_mutex_unlock(&{b});\n pthread_mutex_unlock(&{a});\n return 0;\n}}\n"
            for n, (a, b) in enumerate(zip(locks, locks[1:] + locks))]
    starts = "".join(f" pthread_create(&thread, 0, {scope}::work{n}, 0);\n" for n in range(count))
    return (f"#include <pthread.h>\nnamespace {scope} {{\npthread_mutex_t {', '.join(locks)};\n{''.join(work)}}}\n"
            f"int main() {{\n pthread_t thread;\n{starts}}}\n")


class CaseTest(BrowserTest):
    def open_case(self, name, rule):
        """Opens the finding of that rule in one of tests/cases."""
        root = self.project / name
        shutil.copytree(fixtures.REPOSITORY / "tests/cases" / name, root)
        units = [path.name for path in sorted(root.glob("*.c*")) if not path.name.startswith("outside")]
        target = {unit: "plugin" if unit.startswith("plugin") else "program" for unit in units}
        (root / "compile_commands.json").write_text(json.dumps([
            {"directory": str(root), "file": unit,
             "command": f"cc -D_GNU_SOURCE -fPIC -I. -c {unit} -o CMakeFiles/{target[unit]}.dir/{unit}.o"}
            for unit in units]))
        self.visit(self.exitlint("check", "-p", name, "--db", f"{name}.db", "--rule", rule, "--min-level", "note",
                                 "--format", "html"), f"#rule={rule}")


class DiagramTest(BrowserTest):
    def test_the_best_finding_is_two_paths_that_meet_at_the_lock(self):
        self.open()
        self.expect("#detail h2", DEADLOCK)
        self.expect(".lane h3", "holding", "at exit")
        self.expect(".meeting .subject", "pool")
        self.expect(".wire-label", "exit runs the handlers", "still holds", "locks again")
        self.expect(".advice-help p", "Unlock before the call")
        self.expect(".advice-assumes li", "fail can call exit()")
        left, right = [lane.rect for lane in self.browser.find_elements(By.CSS_SELECTOR, ".lane")]
        self.assertLess(left["x"] + left["width"], right["x"])
        self.assertGreater(self.one(".meeting").rect["y"], right["y"] + right["height"])

    def test_source_is_marked_and_highlighted(self):
        self.open()
        self.expect(".lane mark", "lock", 'fail("no memory")', "lock")
        self.expect(".lane:last-child .keyword", "void", "void")
        self.one(".step .context").click()
        self.expect(".step:first-child .comment", "/* A comment that goes on:", "   return 1; */")

    def test_system_steps_unfold(self):
        self.open()
        self.expect(".step.fold", "3 steps in system headers")
        self.one(".step.fold button").click()
        self.expect(".step.system .step-text", "calls inner1", "calls inner2", "calls inner3")

    def test_the_end_of_a_very_long_path_is_shown(self):
        story = fixtures.deadlock()
        story["flows"][1]["steps"] = [fixtures.step(None, f"calls f{number}") for number in range(150)]
        self.open(fixtures.results([story]))
        self.expect(".lane:last-child .step:last-child .dot, .lane .more", "Show more (49 left)", "152")


class CycleTest(CaseTest):
    def expect_ring(self, locks):
        for width in WIDTHS:
            self.resize(width, 900)
            self.eventually(lambda: self.browser.execute_script(RING), ring_of(locks))
            self.assertEqual(misfits(self.browser, ".diagram"), [])

    def open_cycle(self, prefix, count):
        self.write("main.cpp", cycle_source(prefix, count))
        self.visit(self.exitlint("check", "--rule", "lock-order", "--format", "html", "main.cpp", "--"))

    def test_each_arrow_runs_from_a_held_lock_through_its_thread_to_the_next(self):
        for prefix, count in (("two::m", 2), ("three::m", 3), (LONG, 4)):
            with self.subTest(count):
                self.open_cycle(prefix, count)
                self.expect_ring([f"{prefix}{number}" for number in range(count)])
                self.expect(".meeting")

    def test_a_cycle_that_is_longer_than_the_rule_finds(self):
        locks = [f"Pool<std::map<{LONG}, int>>::m{number}" for number in range(7)]
        flows = [fixtures.flow(f"thread {n + 1}", {**fixtures.step(None, "locks"), "kind": "hold", "subject": held},
                               {**fixtures.step(None, "locks"), "kind": "take", "subject": taken}, thread=n)
                 for n, (held, taken) in enumerate(zip(locks, locks[1:] + locks))]
        self.open(fixtures.results([fixtures.finding("c", "lock-order", "warning", "a cycle", None, flows=flows)]))
        self.expect_ring(locks)
        self.expect(".lane:last-child .thread", "Thread 7 holds m6, and takes m0")

    def test_the_ring_leads_to_the_steps(self):
        self.open_cycle("three::m", 3)
        self.resize(375, 667)
        self.expect(".deed", "2holds m0", "3takes m1", "5holds m1", "6takes m2", "8holds m2", "9takes m0")
        self.one(".cycle-thread.tone-2 .deed").send_keys(Keys.ENTER)
        self.assertTrue(self.in_view('.step[data-position="8"]'))
        self.assertIn("work2 locks", self.browser.switch_to.active_element.text)

    def test_the_loader_has_a_lock_too(self):
        self.open_case("registry-lock-against-the-loader", "lock-order")
        self.expect_ring(["registry_lock", "the loader's lock"])


class StoryTest(CaseTest):
    def test_both_threads_are_labelled_and_in_sight(self):
        for name, rule, first, second, verbs in (
                ("flusher-joined-under-lock", "join-deadlock", "holds the lock, and waits for thread 2",
                 "needs the lock before it can end", ["still holds", "waits for it"]),
                ("handler-joins-blocked-reader", "exit-wait", "is blocked", "runs the exit handler, which waits",
                 ["never gets there", "waits for it"]),
                ("constructor-joins-resolver", "loader-deadlock", "holds the loader's lock, and waits for thread 2",
                 "needs the loader's lock", ["still holds", "waits for it"]),
                ("key-deleted-only-when-set-up-fails", "unload-dangling", "uses the library, which is then unloaded",
                 "outlives the library", ["leaves it behind", "runs it"])):
            with self.subTest(rule):
                self.resize(1440, 900)
                self.open_case(name, rule)
                self.expect(".thread", f"Thread 1 {first}", f"Thread 2 {second}")
                self.expect(".wire-label", *verbs)
                self.assertTrue(self.in_view(".lane:last-child .thread"))
                self.resize(375, 667)
                self.browser.execute_script("document.querySelector('.diagram').scrollIntoView()")
                self.assertTrue(self.in_view(".threads"))
                self.expect(".threads strong", "Thread 1", "Thread 2")
                self.assertEqual(self.one(".deeds").text, f"Thread 1 {verbs[0]}\nThread 2 {verbs[1]}")
                self.assertEqual(misfits(self.browser, ".diagram"), [])
                self.one(".threads button:last-child").click()
                self.assertTrue(self.in_view(".lane:last-child .step"))

    def test_threads_that_take_turns_are_told_in_order(self):
        self.open_case("handler-skips-the-join-of-a-failed-thread", "joinable-thread")
        self.expect(".thread strong", "Thread 1", "Thread 2", "Thread 1")
        first, other, again = [lane.rect for lane in self.browser.find_elements(By.CSS_SELECTOR, ".lane")]
        self.assertTrue(first["x"] == again["x"] < other["x"] and first["y"] < other["y"] < again["y"])

    def test_only_a_path_that_touches_the_subject_has_an_arrow_to_it(self):
        for name, rule, labels in (
                ("child-flag-set-too-late", "fork-exit", ["exit runs the handlers", "locks"]),
                ("static-thread-still-joinable", "thread-at-exit", ["then", "starts it", "destroys it"]),
                ("earlier-handler-keeps-the-lock", "exit-deadlock",
                 ["a later handler runs", "still holds", "locks again"]),
                ("handler-polls-for-exiting-thread", "exit-wait", ["exit runs the handlers", "would end the wait"])):
            with self.subTest(rule):
                self.open_case(name, rule)
                self.expect(".wire-label", *labels)
                self.assertEqual(len(self.texts(".wire")), len(labels))

    def test_every_rule_with_a_story_has_a_plot(self):
        rules = {line.split()[0] for line in self.exitlint("explain").splitlines() if line[:1].islower()}
        plots = (fixtures.REPOSITORY / "reports/html/plots.js").read_text().partition("const PLOTS")[2]
        self.assertEqual(set(re.findall(r'(?m)^    "([a-z-]+)":', plots)), rules - {"unused-suppression"})
