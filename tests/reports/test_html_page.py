"""The HTML report's findings and coverage, in a browser."""
import re

from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select

import fixtures
from browsing import BrowserTest


class PageTest(BrowserTest):
    def test_each_filter_narrows_the_list(self):
        self.open()
        self.expect("#shown", "10 findings")
        for name, value, count in [("rule", "symbol-clash", 2), ("level", "warning", 3), ("baseline", "new", 6)]:
            Select(self.one(f"#filter-{name}")).select_by_value(value)
            self.expect("#shown", f"{count} of 10 findings")
            self.one("#clear").click()
        self.one("#filter-path").send_keys("check.h")
        self.expect("#shown", "5 of 10 findings")
        self.one("#filter-text").send_keys("part3 LEAVE")
        self.expect("#detail h2", "an exception can leave ~Part3")
        self.browser.refresh()
        self.expect("#shown", "1 of 10 findings")
        self.one("#filter-text").send_keys("x")
        self.expect("#detail h2", "Nothing matches")

    def test_a_finding_has_its_verdict_trigger_and_other_places(self):
        self.open()
        self.expect("#detail header .verdict, .trigger > *", "supported", "When malloc fails", "src/pool.c:6")
        self.expect(".evidence", "Evidence: model, field")
        self.expect(".other-place:last-child > *", "src/pool.c:30", "shrink", "error", "counted with src/pool.c:6")
        self.expect(".row .verdict", "plausible", "unproven")
        self.browser.get(self.url + "#text=plausible")
        self.expect("#detail header .verdict, .trigger > *", "plausible", "On every call")
        self.browser.get(self.url + "#finding=c1a54")
        self.expect("#detail .verdict, .trigger, .advice-verdict, .other-places")

    def test_a_finding_that_was_tried_has_its_outcome_fault_and_stack(self):
        self.open(fixtures.tried(), baseline=False)
        self.expect(".row .outcome", "confirmed", "confirmed", "survived")
        self.expect("#summary .outcome", "2 confirmed", "1 survived", "1 not-reached")
        self.expect(".confirmation p", "The run was confirmed", "Injected: made malloc fail, at src/pool.c:6",
                    "The fault was injected, so this shows the consequence, and not that the trigger occurs")
        self.expect(".frame:nth-child(-n+2) > *", "#0", "??", "", "#1", "stop", "src/pool.c:8")
        self.browser.get(self.url + "#text=not-reached")
        self.expect("#detail header .outcome, .other-place .outcome", "not-reached", "confirmed")
        self.expect(".frame")
        self.browser.get(self.url + "#finding=a4k")
        self.expect(".frame code", fixtures.AWKWARD)

    def test_a_cause_has_one_row_and_one_story_and_links_to_its_other_places(self):
        self.open(baseline=False)
        self.expect(".causes", "from 6 causes")
        self.assertEqual(len(self.texts(".row")), 6)
        self.expect(".row-count", "5 findings with this cause")
        self.one(".row-count").click()
        self.expect("#detail h2", "an exception can leave ~Part0")
        self.expect(".other-place code", "~Part1", "~Part2", "~Part3", "~Part4")
        self.one("#filter-path").send_keys("lib/")
        self.one(".other-place a[href*='=7h2&']").click()
        self.expect("#detail h2", "an exception can leave ~Part2")
        self.expect(".row[aria-current] .row-text", "CHECK throws")
        self.expect("#shown", "5 of 10 findings")
        self.browser.back()
        self.expect("#detail h2", "an exception can leave ~Part0")

    def test_fifty_destructors_that_throw_through_one_macro_are_one_group(self):
        lines = ["int release(void *);", "#define CHECK(status) if (status) throw 1"]
        lines += [f"struct P{n} {{ ~P{n}(); }};\nP{n}::~P{n}() {{ CHECK(release(this)); }}" for n in range(50)]
        self.write("parts.cpp", "\n".join(lines))
        text = self.exitlint("check", "parts.cpp", "--")
        self.assertEqual(re.findall(r"== (\d+) .* one cause: (.*)", text), [("50", "the throw at parts.cpp:2")])
        self.visit(self.exitlint("check", "parts.cpp", "--format", "html", "--"))
        self.expect(".row .row-text, .row-count", "the throw at parts.cpp:2", "50 findings with this cause")
        self.one(".other-places .more").click()
        self.expect(".other-place code", *[f"P{n}::~P{n}" for n in range(1, 50)])
        self.expect(".meeting .step-place", "is not caught in P0::~P0")

    def test_names_are_set_as_code_and_shortened_in_headings(self):
        message = "a::b::Pool::~Pool uses 'it' in clFinish and on_exit, at my_dir/my_file.c:3, and can't"
        self.open(fixtures.results([{**fixtures.deadlock(), "message": message}]))
        self.expect("#detail h2 code", "Pool::~Pool", "it", "clFinish", "on_exit")
        self.expect(".row-text", message.removeprefix("a::b::"))
        self.expect(".lane:first-child .step-text code", "pool", "fail")

    def test_the_keyboard_reaches_every_cause_and_view(self):
        self.open(baseline=False)
        self.press("j" * 12, "k")
        self.expect("#detail h2", "has no place")
        self.press("/")
        self.press("cycle", Keys.ESCAPE)
        self.expect("#detail h2", "three locks are taken in a cycle")
        self.press("s")
        self.assertEqual(len(self.texts(".source.wide")), 3)
        self.press("3")
        self.expect("#view-coverage h2", "Coverage")
        self.press("?")
        self.assertTrue(self.one("#keys").is_displayed())

    def test_light_and_dark(self):
        self.open()
        colours = []
        for _ in range(3):
            colours.append(self.one("body").value_of_css_property("background-color"))
            self.press("t")
        self.assertNotEqual(colours[0], colours[1])
        self.assertEqual(colours[0], colours[2])

    def test_names_and_source_stay_text(self):
        self.open(fragment="#finding=a4k")
        self.expect("#detail h2, .lane h3, .lane .source code, .meeting .subject", *[fixtures.AWKWARD] * 4)
        self.expect(".trigger-text, .other-place code", *[fixtures.AWKWARD] * 2)
        self.expect("img")
        self.assertEqual(self.browser.title, "</title> & co · exitlint")
        self.press("2")
        self.expect(".map:last-child .runs .step-text", fixtures.AWKWARD)
        self.press("3")
        self.expect(".problem span", *[fixtures.AWKWARD] * 4)
        self.expect("img")

    def test_what_was_not_analysed_is_in_sight(self):
        self.open(fixtures.results([], problems=fixtures.varied()["problems"], limitations=["deep"]), baseline=False)
        self.expect("#detail h2", "No findings, but the analysis is incomplete.")
        self.assertFalse(self.one("#filter-baseline").is_displayed())
        self.one("#incomplete").click()
        self.expect(".tile strong", "5", "1", "1", "1", "1")
        self.expect(".problem code", "failed.c", "unchecked.c", "incomplete.c", "skipped.c")
        self.expect(".limitation", "deep")
        self.expect(".gap-advice dt", *["What it can hide", "What to do"] * 5)

    def test_the_rules_page_is_laid_out(self):
        self.open()
        self.expect(".manual p", "It hangs in exit(); see models.")
        self.expect(".manual h4, .manual pre, .manual td", "Example", "if (a < b) {\n\n    exit(1);\n}\n", "1", "2")
        self.assertEqual(len(self.texts(".manual li")), 2)

    def test_a_blind_spot_has_its_places_and_a_model_to_paste(self):
        self.open()
        self.browser.find_element(By.LINK_TEXT, "1 blind spot").click()
        self.expect(".blind pre", f"models:\n  - match: {fixtures.AWKWARD}")
        self.assertIn("Saw 4 locks and 6 exit handlers.", self.one("#view-coverage .lead").text)
        self.one(".blind .more").click()
        self.expect(".blind .place", f"{fixtures.AWKWARD}:1", *["src/pool.c:5"] * 4)

    def test_five_thousand_findings_make_no_more_of_a_page_than_a_hundred(self):
        many = [{**fixtures.throwing(number), "cause": None} for number in range(5000)]
        self.open(fixtures.results(many), "#finding=7h4999")
        self.expect(".row[aria-current] .row-text", "an exception can leave '~Part4999'")
        self.assertLess(len(self.texts(".row")), 100)
        self.one("#filter-text").send_keys("part499")
        self.expect("#shown", "11 of 5,000 findings")
