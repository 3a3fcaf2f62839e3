"""Files as other editors and systems save them give the clean file's result, with right columns and UTF-8 output."""
import json

from support import DEADLOCK, POOL, ProjectTest

LONG_LINE = 1000000
FORMATS = ("text", "sarif", "json", "github", "gitlab", "html")
ONE_LINE = """\
void grow(void) { pthread_mutex_lock(&lock); /* r\u00e9serv\u00e9 */ exit(1); }
static void stop(void) { pthread_mutex_lock(&lock); pthread_mutex_unlock(&lock); }
int main(void) { atexit(stop); grow(); }
"""
FLAGS = ["-include", "stdlib.h", "-include", "../lock.h"]
LOCK = "#include <pthread.h>\nstatic pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;\n"


class Sources(ProjectTest):
    def assert_column(self, text, encoding):
        """The finding is on the first line, where a byte order mark could move it."""
        self.project({"lock.h": LOCK, "main.c": text.encode(encoding)}, FLAGS)
        self.exitlint("check", "--strict", status=1)
        output = {name: self.exitlint("report", "--format", name, status=1).stdout for name in FORMATS}
        column = text.index("exit(1)") + 1
        self.assertTrue(output["text"].startswith(f"main.c:1:{column}: error"), output["text"][:100])
        source, caret = output["text"].splitlines()[1:3]
        self.assertEqual(source[caret.index("^"):][:7], "exit(1)")
        self.assertIn(f"line=1,endLine=1,col={column},", output["github"])
        self.assertEqual(json.loads(output["json"])["findings"][0]["location"]["character"], column)
        place = json.loads(output["sarif"])["runs"][0]["results"][0]["locations"][0]["physicalLocation"]
        self.assertEqual((place["region"]["startColumn"], place["region"]["endColumn"]), (column, column + 7))
        for name in ("text", "html"):
            self.assertIn("r\u00e9serv\u00e9", output[name])
            self.assertLess(len(output[name]), 200000)

    def test_each_encoding(self):
        for encoding in ("utf-8", "utf-8-sig", "latin-1"):
            with self.subTest(encoding):
                self.assert_column(ONE_LINE, encoding)

    def test_crlf_and_tabs(self):
        self.assert_column(ONE_LINE.replace("\n", "\r\n").replace("; ", ";\t"), "utf-8")

    def test_a_very_long_line(self):
        self.assert_column(f"/*{'x' * LONG_LINE}*/{ONE_LINE}", "utf-8")


class Baselines(ProjectTest):
    def setUp(self):
        super().setUp()
        self.project(DEADLOCK)
        self.exitlint("baseline")

    def assert_accepted(self):
        self.assertIn("1 in the baseline", self.exitlint("check", "--baseline", "exitlint.baseline").stdout)

    def test_each_way_to_save_it(self):
        text = (self.root / "exitlint.baseline").read_text() + f"# r\u00e9vis\u00e9 {'x' * 100000}\n"
        text = text.replace("\n", "\r\n").replace("pool.c ", "pool.c\t")
        for encoding in ("utf-8-sig", "utf-16", "latin-1"):
            with self.subTest(encoding):
                self.write({"exitlint.baseline": text.encode(encoding)})
                self.assert_accepted()

    def test_it_outlives_a_change_of_the_sources_line_ends(self):
        self.write({"pool.c": POOL.replace("\n", "\r\n").encode("utf-8-sig")})
        self.assert_accepted()
