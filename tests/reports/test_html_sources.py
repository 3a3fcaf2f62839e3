"""The HTML report of sources that were edited after the analysis, in a browser."""
from browsing import BrowserTest
from support import DEADLOCK

NOTE = "Source not shown: this file has changed since it was analysed."
IS_IN_SIGHT = """const box = document.getElementById("outdated").getBoundingClientRect();
                 return box.height > 0 && box.top >= 0 && box.bottom <= innerHeight"""


class ChangedSourcesTest(BrowserTest):
    def report_after_editing(self, files, *edited):
        for name, text in files.items():
            self.write(name, text)
        self.exitlint("check", *(name for name in files if name.endswith(".c")), "--")
        for name in edited:
            self.write(name, "never analysed\n" * 40 + files[name])
        self.visit(self.exitlint("report", "--format", "html"))

    def test_unchanged_sources_have_their_lines_and_no_banner(self):
        self.report_after_editing(DEADLOCK)
        self.assertIn("exit(1);", self.texts(".step .current code"))
        self.expect("#outdated, .source.outdated")

    def test_each_card_of_a_changed_file_says_so_in_place_of_its_source(self):
        self.report_after_editing(DEADLOCK, "log.c")
        self.expect(".step:has(.outdated) .place", "log.c:7")
        self.expect(".step .outdated", NOTE)
        self.assertIn('log_failure("out of memory");', self.texts(".step .current code"))
        self.press("s")
        self.expect(".step .outdated", NOTE)
        self.assertNotIn("never analysed", self.browser.page_source)

    def test_a_banner_names_the_files_on_every_view(self):
        files = {"pool.c": DEADLOCK["pool.c"], "a<b>log.c": DEADLOCK["log.c"]}
        self.report_after_editing(files, *files)
        for key, view in [("3", "coverage"), ("2", "map"), ("1", "findings")]:
            self.press(key)
            self.expect(f"#tab-{view}[aria-current=page]", self.texts(f"#tab-{view}")[0])
            self.expect("#outdated", "Changed since the analysis: a<b>log.c, pool.c. Source is left out there, "
                                     "and line numbers may be wrong. Run exitlint check again.")
            self.assertTrue(self.browser.execute_script(IS_IN_SIGHT))
        self.expect("#view-map .outdated", NOTE)
