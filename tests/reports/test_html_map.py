"""The HTML report's exit map, in a browser."""
import json

from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

import fixtures
from browsing import DEADLOCK, BrowserTest
from fitting import WIDTHS, misfits

PRELUDE = """\
#include <pthread.h>
#include <stdlib.h>
#define LOCK(m) pthread_mutex_lock(&m)
#define UNLOCK(m) pthread_mutex_unlock(&m)
int fails();
"""

# Two handlers name one lock differently, one exit holds two locks, and one hold has two exits.
SHAPES = PRELUDE + """\
struct Pool { pthread_mutex_t mutex; void drain() { LOCK(mutex); UNLOCK(mutex); } } pool;
Pool *find_pool();
pthread_mutex_t outer, inner, twice;
void grow() { LOCK(pool.mutex); if (fails()) exit(1); UNLOCK(pool.mutex); }
void nest() { LOCK(outer); LOCK(inner); if (fails()) exit(1); UNLOCK(inner); UNLOCK(outer); }
void both() {
    LOCK(twice);
    if (fails()) exit(1); // exitlint-ignore exit-deadlock: only this one
    if (!getenv("HOME")) exit(2);
    UNLOCK(twice);
}
void by_name() { LOCK(pool.mutex); UNLOCK(pool.mutex); }
void by_type() { find_pool()->drain(); }
void stop_outer() { LOCK(outer); UNLOCK(outer); }
void stop_inner() { LOCK(inner); UNLOCK(inner); }
void stop_twice() { LOCK(twice); UNLOCK(twice); }
int main(int count, char **) {
    atexit(stop_twice);
    atexit(stop_inner);
    atexit(stop_outer);
    atexit(by_type);
    atexit(by_name);
    if (count == 1) grow(); else if (count == 2) nest(); else both();
}
"""

PLAIN = PRELUDE + """\
pthread_mutex_t m;
void stop() { LOCK(m); UNLOCK(m); }
void grow() { LOCK(m); if (fails()) exit(1); UNLOCK(m); }
int main() { atexit(stop); grow(); }
"""


class LinkTest(BrowserTest):
    def analyse(self, sources):
        for name, text in sources.items():
            self.write(name, text)
        self.write("compile_commands.json", json.dumps(
            [{"directory": str(self.project), "file": name, "command": f"c++ -c {name}"} for name in sources]))

    def open_map(self, *arguments, command="check", filters=""):
        self.visit(self.exitlint(command, "--format", "html", *arguments), f"#view=map{filters}")

    def expect_story(self, lock):
        self.eventually(self.one("#detail").is_displayed, True)
        self.expect(".meeting .subject", lock)

    def expect_no_finding(self, reason):
        self.expect(".fate", f"No finding: {reason}.")
        self.expect(".map .danger, .map a")

    def test_every_card_of_a_red_row_opens_its_finding_whatever_the_filters(self):
        self.analyse({"a.cpp": SHAPES})
        self.open_map(filters="&rule=lock-leak&text=nothing")
        self.expect(".handler.danger .subject", "pool.mutex", "Pool::mutex", "outer", "inner", "twice")
        self.expect(".fate:not(:has(.to-finding))", "Its story has another handler, by_name.",
                    "Its story exits at a.cpp:14.")
        rows = self.browser.find_elements(By.CSS_SELECTOR, ".handler")
        for row, lock in zip(rows, ["pool.mutex", "pool.mutex", "outer", "inner", "twice"]):
            handler, taken, place = row.find_elements(By.CSS_SELECTOR, ".card")
            self.assertEqual(len({card.get_attribute("href") for card in (handler, taken, place)}), 1)
            handler.click()
            self.expect_story(lock)
            self.browser.back()
            self.eventually(row.is_displayed, True)
        for follow in (lambda: taken.send_keys(Keys.ENTER), place.click,
                       lambda: self.browser.execute_script("arguments[0].click()", row)):
            follow()
            self.expect_story("twice")
            self.browser.back()
            self.eventually(row.is_displayed, True)

    def test_a_lock_with_the_name_of_another_has_its_finding(self):
        def unit(name, work):
            return PRELUDE + (f"static pthread_mutex_t m;\nvoid stop_{name}() {{ LOCK(m); UNLOCK(m); }}\n"
                              f"void {name}() {{ LOCK(m); {work} UNLOCK(m); }}\n")

        main = ("#include <stdlib.h>\nvoid a(), b(), stop_a(), stop_b();\nvoid stop() { stop_a(); stop_b(); }\n"
                "int main() { atexit(stop); a(); b(); }\n")
        self.analyse({"a.cpp": unit("a", "if (fails()) exit(1);"),
                      "b.cpp": unit("b", 'if (!getenv("HOME")) exit(2);'), "main.cpp": main})
        self.open_map()
        self.assertEqual(sorted(self.texts(".exit.danger .place")), ["a.cpp:8", "b.cpp:8"])

    def test_a_suppressed_finding_is_no_live_error_even_in_a_later_report(self):
        self.analyse({"a.cpp": PLAIN.replace("void grow", "// exitlint-ignore exit-deadlock: tested\nvoid grow")})
        for command in ("check", "report"):
            self.open_map(command=command)
            self.expect_no_finding("a comment suppresses it")

    def test_a_row_says_which_setting_left_its_finding_out(self):
        self.analyse({"a.cpp": PLAIN, "b.cpp": "int other;\n"})
        for configuration, arguments, reason in (
                ("", ["--rule=-exit-deadlock"], "the rule exit-deadlock is off"),
                ("", ["b.cpp"], "its story does not pass through the files that were named"),
                ("rules: {exit-deadlock: note}", [], "it is below the level that --min-level sets"),
                ("overrides: [{paths: [a.cpp], rules: {exit-deadlock: off}}]", [],
                 "the configuration turns the rule off in this file, or excludes it")):
            with self.subTest(reason):
                self.write(".exitlint.yml", configuration)
                self.open_map(*arguments)
                self.expect_no_finding(reason)

    def test_a_deadlock_that_was_ruled_out_is_not_red(self):
        self.analyse({"a.cpp": PLAIN.replace("atexit(stop); grow();", "grow(); atexit(stop);")})
        self.open_map()
        self.expect_no_finding("a closer look ruled this deadlock out")

    def test_an_unproven_finding_is_linked_but_not_red(self):
        self.analyse({"a.cpp": PLAIN.replace("grow(); }", "if (fails()) exit(1); grow(); }")})
        self.open_map()
        self.expect(".fate .badge, .map .danger", "unproven")
        self.one("a.runs").click()
        self.expect_story("m")

    def test_a_finding_of_another_rule_comes_before_an_unproven_one(self):
        stored = fixtures.varied()
        stored["findings"][0].update(verdict="unproven", level="note")
        stored["findings"].append({**fixtures.deadlock(), "rule": "exit-under-lock", "level": "warning",
                                   "fingerprint": "0e"})
        self.open(stored, "#view=map")
        self.expect(".exit.danger .badge", "warning", "exit-under-lock")

    def test_a_second_hold_in_a_function_does_not_take_the_finding_of_the_first(self):
        stored = {**fixtures.varied(), "rules_off": [], "suppressed_count": 0}
        stored["findings"][0]["function"] = "grow"
        exits = stored["handlers"][4]["locks"][0]["exits"]
        exits.append(fixtures.step(fixtures.location("src/pool.c", 7), "exits later"))
        self.open(stored, "#view=map")
        self.expect("a.exit .step-text", "calls fail")
        self.expect("div.exit .step-text", "exits later")


class LayoutTest(BrowserTest):
    def test_the_exit_map_leads_to_the_finding(self):
        self.open(fragment="#finding=c1a54")
        self.one("#tab-map").click()
        self.expect(".handler.fold", "4 handlers that take no lock")
        self.expect(".handler.danger .dot, .handler.danger .subject, .exit .step-text", "5", "pool", "calls fail")
        self.expect(".map-head code", "exit()", "quick_exit()")
        self.one("#only-endangered").click()
        self.expect(".runs .step-text", "stop")
        self.one(".to-finding").click()
        self.expect("#detail h2", DEADLOCK)
        self.assertTrue(self.one("#detail").is_displayed())

    def test_the_exit_map_folds_the_locks_that_are_never_held_at_exit(self):
        stored = fixtures.varied()
        locks = stored["handlers"][4]["locks"]
        locks[:0] = [{**locks[0], "lock": f"m{number}", "exits": []} for number in range(3)]
        self.open(stored, "#view=map")
        self.expect(".lock-row .subject, .lock-row.fold button", "pool", "3 other locks")
        self.one(".lock-row.fold button").click()
        self.expect(".lock-row .subject", "pool", "m0", "m1", "m2")

    def test_an_exit_map_with_no_locks_lists_its_handlers(self):
        self.open(fixtures.results([], handlers=fixtures.varied()["handlers"][:4]), "#view=map")
        self.expect(".runs .step-text", *[f"~Table{number}" for number in range(4)])

    def test_a_long_map_with_long_names_fits_and_its_red_rows_are_in_sight(self):
        scope, name = "runtime_implementation_details", "UnifiedSharedMemoryPoolAllocatorWithDeferredRelease" * 2
        path = "third_party_" * 6 + "/" + "unified_shared_memory_" * 4 + ".cpp"
        statics = "".join(f"{name if n in (7, 950) else 'Quiet'} pool{n};\n" for n in range(1010))
        (self.project / path).parent.mkdir()
        self.write(path, PRELUDE + f"""namespace {scope} {{
            pthread_mutex_t safe, {name}Mutex;
            struct Quiet {{ ~Quiet() {{ LOCK(safe); UNLOCK(safe); }} }};
            struct {name} {{ ~{name}() {{ LOCK({name}Mutex); UNLOCK({name}Mutex); }} }};
            {statics}
            void grow() {{ LOCK({name}Mutex); if (fails()) exit(1); UNLOCK({name}Mutex); }}
            }}
            int main() {{ {scope}::grow(); }}""")
        self.visit(self.exitlint("check", "--format", "html", path, "--"), "#view=map")
        self.expect(".handler.danger .dot", "60", "1003")
        quiet = "handlers with no lock that is held at exit"
        self.expect(".handler.fold", f"59 {quiet}", f"942 {quiet}", f"7 {quiet}")
        self.one(".handler.fold:last-child button").click()
        for width in WIDTHS:
            self.resize(width, 900)
            self.assertEqual(misfits(self.browser, ".maps"), [])
        self.one("#map-search").send_keys("safe pool500")
        self.expect(".handler .dot", "510")
        self.press("x")
        self.expect(".maps", "No handler matches.")
