"""From a finding in the HTML report to its fix: copying, the baseline, unproven findings and the advice on gaps."""
import json
import subprocess

import fixtures
from browsing import DEADLOCK, BrowserTest

CHECK = "int release(void *);\n#define CHECK(status) if (status) throw 1\n"
TWO_PLACES = "struct A { ~A(); };\nA::~A()\n{\n    CHECK(release(this));\n    CHECK(release(0));\n}\n"
UNPROVEN = """\
#include <vector>
struct Table { std::vector<int> rows; ~Table(); };
Table::~Table() { if (!rows.empty()) rows.at(3) = 0; }
"""


def destructors(*names):
    return CHECK + "".join(f"struct {n} {{ ~{n}(); }};\n{n}::~{n}() {{ CHECK(release(this)); }}\n" for n in names)


class TriageTest(BrowserTest):
    def report(self, source, *options, fragment=""):
        self.write("a.cpp", source)
        self.visit(self.exitlint("check", "a.cpp", "--format", "html", *options, "--"), fragment)

    def accept(self, source):
        self.write("a.cpp", source)
        self.exitlint("baseline", "a.cpp", "--reason", "<b>old</b>", "--")

    def copy(self, selector):
        self.browser.execute_script("document.querySelector('.copied').textContent = ''")
        self.one(selector).click()
        self.eventually(lambda: self.one(".copied").text.startswith("Copied."), True)
        return self.clipboard()


class CopyTest(TriageTest):
    def test_the_suppression_comment_silences_its_finding_where_the_page_says(self):
        self.report(destructors("A"))
        comment = self.copy("#copy-suppression")
        self.assertIn("above a.cpp:4,", self.one(".copied").text)
        self.write("a.cpp", destructors("A").replace("A::~A", comment + "\nA::~A"))
        report = json.loads(self.exitlint("check", "a.cpp", "--format", "json", "--"))
        self.assertEqual((report["findings"], report["summary"]["suppressed"]), ([], 1))

    def test_a_finding_with_no_line_has_no_comment_and_one_with_several_says_so(self):
        self.open()
        self.copy("#copy-suppression")
        self.assertIn("it has 2 others", self.one(".copied").text)
        self.browser.get(self.url + "#finding=c1a54")
        self.expect(".actions .button", "Copy link", "Copy text", "Copy Markdown")

    def test_the_story_as_text_has_every_step(self):
        self.open(fixtures.tried())
        lines = self.copy("#copy-text").splitlines()
        self.assertEqual(lines[:5], [
            "src/pool.c:6: error: 'pool' is held across a call that can exit [exit-deadlock]",
            '      | puts("😀"); fail("no memory");', "  holding:", "    src/pool.c:5  grow locks 'pool'",
            "      | lock(&pool);"])
        for line in ["    /usr/include/none.h:2  calls inner2", "  stack, innermost first:",
                     "    src/pool.c:30  shrink", "  trigger: when malloc fails, at src/pool.c:6",
                     "  verdict: supported", "  assumes: fail can call exit()", "  help: unlock before the call"]:
            self.assertIn(line, lines)
        self.assertRegex(lines[-1], "^  fingerprint: dead10c ")

    def test_the_story_as_markdown_keeps_names_and_source_as_text(self):
        message = "'a`b' <img> *x* [l](u) @team in ns::f"
        self.open(fixtures.results([{**fixtures.deadlock(), "message": message}]))
        lines = self.copy("#copy-markdown").splitlines()
        self.assertEqual(lines[0], r"### `` a`b `` \<img\> \*x\* \[l\](u) \@team in `ns::f`")
        self.assertEqual(lines[2:8], ["**error** `exit-deadlock` at `src/pool.c:6`", "", "#### holding", "",
                                      "1. `src/pool.c:5` grow locks `pool`\\", "   `lock(&pool);`"])
        self.assertIn("- **help:** unlock before the call", lines)

    def test_the_link_is_copied(self):
        self.open()
        self.assertEqual(self.copy("#permalink"), self.browser.current_url)

    def test_with_no_clipboard_the_text_is_offered(self):
        self.open()
        self.browser.execute_script("Object.defineProperty(navigator, 'clipboard', {value: undefined})")
        self.one("#copy-suppression").click()
        self.eventually(lambda: self.one("#by-hand textarea").get_attribute("value"),
                        "// exitlint-ignore exit-deadlock: REASON")
        self.assertTrue(self.in_view("#by-hand textarea"))


class BaselineTest(TriageTest):
    def test_a_new_finding_with_an_old_cause_has_the_first_row_to_itself(self):
        self.accept(destructors("A", "B", "C"))
        self.report(destructors("A", "B", "C", "Late"), "--baseline", "exitlint.baseline")
        self.expect(".row:first-child :is(.new, .place)", "new", "a.cpp:10")
        self.expect(".row.known .row-count", "3 known findings with this cause")
        self.expect("#detail header .new, #detail header .within", "new", "Late::~Late")
        self.expect(".cause", "4 findings have one cause: the throw at a.cpp:2")
        self.press("j")
        self.expect(".other-place:first-child :is(code, .new)", "Late::~Late", "new")

    def test_each_fixed_entry_is_listed_and_its_link_says_so(self):
        self.accept(destructors("A", "B", "C"))
        self.report(destructors("A", "B", "C"))
        address = "#" + self.browser.current_url.partition("#")[2]
        self.report(destructors("C"), "--baseline", "exitlint.baseline", fragment=address)
        self.expect("#detail h2", "That finding is gone")
        self.expect(".count.fixed", "2 fixed")
        self.one(".count.fixed").click()
        self.expect(".absent-fixed .absent > *", "throwing-dealloc", "a.cpp", "A::~A, about int<b>old</b>",
                    "throwing-dealloc", "a.cpp", "B::~B, about int<b>old</b>")

    def test_entries_that_were_not_judged_are_not_called_fixed(self):
        self.accept(destructors("A"))
        self.report(CHECK, "--baseline", "exitlint.baseline", "--rule", "-throwing-dealloc", fragment="#view=fixed")
        self.expect("#view-fixed h3, .count.fixed", "Not judged: 1 finding")

    def test_what_a_change_fixed_is_listed(self):
        self.write("a.cpp", destructors("A", "B"))
        for command in (["init", "-q"], ["add", "a.cpp"], ["commit", "-qm", "Start"]):
            subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *command],
                           cwd=self.project, check=True)
        self.report(destructors("A"), "--changed-since", "HEAD")
        self.one(".count.fixed").click()
        self.expect(".absent-change .where", "a.cpp:6")
        self.assertIn("B::~B", self.one(".absent-change .what").text)


class PlacesTest(TriageTest):
    def test_the_count_of_other_places_leads_to_their_list(self):
        self.resize(1000, 400)
        self.report(destructors("B") + TWO_PLACES)
        self.expect("#to-places", "and 2 other places")
        self.one("#to-places").click()
        self.expect(".other-place .place", "a.cpp:8", "a.cpp:9")
        self.assertTrue(self.in_view(".other-place:last-child"))

    def test_places_that_an_older_release_only_counted_are_said_to_be(self):
        self.open(fixtures.results([{**fixtures.deadlock(), "other_places": []}]))
        self.expect(".other-places > *", "2 other places",
                    "These stored results only count 2 of them. A new check names each.")


class UnprovenTest(TriageTest):
    def test_they_are_behind_a_switch(self):
        self.report(UNPROVEN + destructors("A"))
        self.expect("#switch, #shown, .row .verdict", "Show 1 unproven finding", "1 finding")
        self.one("#filter-unproven").click()
        self.expect("#shown, .row .verdict", "2 findings", "unproven")
        self.press("j")
        self.expect("#detail header .verdict", "unproven")
        link = self.one("#permalink").get_attribute("href")
        self.browser.back()
        self.expect("#shown, .row .verdict", "1 finding")
        self.browser.get(link)
        self.expect("#shown, #detail header .verdict", "2 findings", "unproven")

    def test_the_option_starts_the_switch_on(self):
        self.report(UNPROVEN, "--unproven")
        self.expect(".row .verdict", "unproven")
        self.press("u")
        self.expect(".row .verdict")
        self.assertIn("The switch shows 1 unproven finding.", self.one("#detail").text)

    def test_a_report_with_none_has_no_switch(self):
        self.open()
        self.expect("#detail h2", DEADLOCK)
        self.assertFalse(self.one("#switch").is_displayed())


class AdviceTest(TriageTest):
    def test_each_cause_says_what_it_can_hide_and_what_to_do(self):
        sources = {"a.c": '#include "config.h"\n', "b.c": '#include "config.h"\n', "c.c": "int f( {\n", "d.S": ""}
        for name, text in sources.items():
            self.write(name, text)
        self.write("compile_commands.json", json.dumps([
            {"directory": str(self.project), "file": name, "command": f"cc -c {name}"}
            for name in [*sources, "gone.c"]]))
        self.visit(self.exitlint("check", "--format", "html"))
        self.one("#incomplete").click()
        self.expect(".problem code", "gone.c", "a.c", "b.c", "c.c", "d.S")
        hides, remedies = self.texts(".gap-advice dd:nth-of-type(1)"), self.texts(".gap-advice dd:nth-of-type(2)")
        expected = [("Nothing is known", "generated sources"), ("is missed", "development package"),
                    ("is missed", "fix the error"), ("a lock that it takes", "models")]
        self.assertEqual(len(remedies), len(expected))
        for hidden, remedy, (hidden_words, remedy_words) in zip(hides, remedies, expected):
            self.assertIn(hidden_words, hidden)
            self.assertIn(remedy_words, remedy)

    def test_a_report_of_fewer_rules_says_how_to_get_the_rest(self):
        self.write("a.cpp", CHECK)
        self.exitlint("check", "a.cpp", "--rule", "-throwing-dealloc", "--")
        self.visit(self.exitlint("report", "--format", "html"), "#view=coverage")
        self.expect(".gap-advice dd", "Every finding of those rules.", "Run exitlint check without --rule.")
