"""The HTML report's diagrams and exit map, in a browser."""
from selenium.webdriver.common.by import By

import fixtures
from browsing import DEADLOCK, BrowserTest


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
