"""Moving about in the HTML report: Back, saved links and the keyboard."""
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select

import fixtures
from browsing import DEADLOCK, BrowserTest

PHONE = (375, 667)
RELEASE = "int release(void *);\nstruct Error {};\nvoid check(int status) { if (status) throw Error(); }\n"
RELOCKS = """\
#include <pthread.h>
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
"""


def overloads(*types):
    """Each function has the same finding on the same line of code, so their fingerprints differ only in a number."""
    body = "{\n    pthread_mutex_lock(&mutex);\n    pthread_mutex_lock(&mutex);\n}\n"
    return RELOCKS + "".join(f"void put({name} value)\n{body}" for name in types)


class BackTest(BrowserTest):
    def value(self, name):
        return self.one(f"#filter-{name}").get_attribute("value")

    def test_back_undoes_the_last_filter(self):
        self.open(baseline=False)
        Select(self.one("#filter-level")).select_by_value("warning")
        Select(self.one("#filter-rule")).select_by_value("symbol-clash")
        self.expect("#shown", "2 of 10 findings")
        self.browser.back()
        self.expect("#shown", "3 of 10 findings")
        self.assertEqual((self.value("level"), self.value("rule")), ("warning", ""))
        self.browser.back()
        self.expect("#shown, #detail h2", "10 findings", DEADLOCK)
        self.browser.forward()
        self.expect("#shown", "3 of 10 findings")

    def test_what_is_typed_in_one_box_is_one_step_and_so_is_clearing(self):
        self.open(baseline=False)
        self.one("#filter-path").send_keys("check.h")
        self.one("#filter-text").send_keys("part3")
        self.expect("#shown", "1 of 10 findings")
        self.one("#clear").click()
        self.expect("#shown", "10 findings")
        self.browser.back()
        self.expect("#shown", "1 of 10 findings")
        self.browser.back()
        self.expect("#shown", "5 of 10 findings")
        self.assertEqual((self.value("path"), self.value("text")), ("check.h", ""))


class LinkTest(BrowserTest):
    def report(self, source, fragment=""):
        self.write("a.cpp", source)
        self.visit(self.exitlint("check", "a.cpp", "--format", "html", "--"), fragment)

    def saved(self):
        return "#" + self.browser.current_url.partition("#")[2]

    def expect_line(self, line):
        self.expect("#detail header .step-place .place", f"a.cpp:{line}")

    def test_a_link_follows_its_finding_when_a_like_one_comes_or_goes(self):
        self.report(overloads("int", "char"))
        self.expect_line(6)
        first = self.saved()
        self.assertEqual(self.one("#permalink").get_attribute("href"), self.url + first)
        self.report(overloads("long", "int", "char"), first)
        self.expect_line(11)
        self.expect(".doubt")
        self.report(overloads("char"), first)
        self.expect("#detail h2", "That finding is gone, or its code has changed")
        self.one("#detail a").click()
        self.expect_line(6)

    def test_the_address_names_the_finding_that_was_shown_unasked(self):
        self.report(overloads("int"))
        address = self.saved()
        self.report(overloads("int").replace("put", "get"), address)
        self.expect("#detail h2", "That finding is not in this report")

    def test_a_link_says_when_it_is_a_guess(self):
        self.report(overloads("int"))
        address = self.saved()
        self.report(overloads("int").replace("&mutex);\n}", "(&mutex));\n}"), address)
        self.expect_line(6)
        self.assertIn("has changed", self.one(".doubt").text)
        self.report(overloads("char", "int"), address.partition("&")[0])
        self.assertIn("only a number among 2", self.one(".doubt").text)

    def test_a_link_follows_a_place_into_another_finding(self):
        late = "struct A { ~A(); };\nA::~A()\n{\n    check(release(this));\n}\n"
        self.report(RELEASE + late)
        address = self.saved()
        self.report(RELEASE + late.replace("{\n", "{\n    check(release(0));\n"), address)
        self.expect(".doubt", "The place that this link names is now one of this finding's other places.")
        self.expect(".other-place .place", "a.cpp:8")

    def test_a_fingerprint_alone_opens_its_finding(self):
        self.open(fragment="#finding=c1c1e")
        self.expect("#detail h2", "three locks are taken in a cycle")
        self.expect(".doubt")
        self.browser.get(self.url + "#finding=gone")
        self.expect("#detail h2", "That finding is not in this report")


class KeyboardTest(BrowserTest):
    def open_long_stories(self):
        story = fixtures.flow("throws", *[fixtures.step(fixtures.location("a.c", n + 1), "calls f") for n in range(30)])
        self.open(fixtures.results([{**fixtures.throwing(n), "cause": None, "flows": [story]} for n in range(40)]),
                  baseline=False)

    def expect_in_view(self, number):
        self.expect("#detail h2", f"an exception can leave ~Part{number}")
        self.eventually(lambda: [self.in_view(".row[aria-current]"), self.in_view("#detail h2")], [True, True])

    def scroll_the_story(self):
        self.press(Keys.END)
        self.eventually(lambda: self.in_view(".rule, .advice, .meeting") or not self.in_view("#detail h2"), True)
        last = []

        def is_still():
            last.append(self.one("#detail h2").rect["y"] - self.browser.execute_script("return scrollY"))
            return len(set(last[-3:])) == 1 and len(last) > 2
        self.eventually(is_still, True)
        self.assertFalse(self.in_view("#detail h2"))

    def test_the_chosen_finding_is_in_view_and_its_story_scrolls(self):
        for size in [(1440, 600), PHONE]:
            with self.subTest(size=size):
                self.resize(*size)
                self.open_long_stories()
                self.press("j" * 20)
                self.expect_in_view(20)
                self.scroll_the_story()
                self.press("k")
                self.expect_in_view(19)

    def test_the_story_scrolls_after_a_click_on_a_row_or_a_choice_of_filter(self):
        self.open_long_stories()
        self.one(".row:nth-child(2)").click()
        self.expect_in_view(1)
        self.scroll_the_story()
        Select(self.one("#filter-level")).select_by_value("error")
        self.one("#filter-rule").send_keys("j")
        self.expect_in_view(1)
        self.scroll_the_story()

    def test_keys_reach_each_finding_of_a_cause(self):
        self.open(baseline=False)
        self.press("jnn")
        self.expect("#detail h2", "an exception can leave ~Part2")
        self.press("p")
        self.expect("#detail h2", "an exception can leave ~Part1")

    def test_each_view_keeps_its_own_place_on_a_phone(self):
        self.resize(*PHONE)
        self.open()
        self.press("j", "3")
        self.expect("#view-coverage h2", "Coverage")
        self.assertEqual(self.browser.execute_script("return scrollY"), 0)
        self.browser.execute_script("scrollTo(0, 500)")
        self.press("1")
        self.eventually(lambda: self.in_view("#detail h2"), True)
        self.browser.back()
        self.eventually(lambda: self.browser.execute_script("return scrollY"), 500)

    def test_no_view_is_wider_than_a_phone(self):
        self.resize(*PHONE)
        self.open(fixtures.tried() | {key: fixtures.varied()[key] for key in ("problems", "blind_spots")})
        for key in "j34":
            self.press(key)
            self.assertLessEqual(self.browser.execute_script("return document.documentElement.scrollWidth"), PHONE[0])
