"""`exitlint query`: its formats, that it only reads, and queries that never end."""
import csv
import io
import json
import signal
import subprocess

from support import DEADLOCK, TIMEOUT, TOOL, ProjectTest

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"


class QueryTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.project(DEADLOCK)
        self.exitlint("check", status=1)

    def rows(self, sql, **options):
        return json.loads(self.exitlint("query", "--format", "json", sql, **options).stdout)

    def raw(self, *words):
        return subprocess.run([TOOL, "query", *words], cwd=self.root, env=self.env, capture_output=True, check=True,
                              timeout=TIMEOUT).stdout

    def error(self, *words, **options):
        done = self.exitlint("query", *words, status=2, **options)
        self.assertEqual(done.stdout, "")
        return done.stderr


class Formats(QueryTest):
    def test_a_table_is_aligned_by_what_a_terminal_shows(self):
        sql = "SELECT '漢字' AS a, NULL AS b UNION ALL SELECT 'x', x'00ff' UNION ALL SELECT char(27, 0, 10), ''"
        expected = "a     b\n----  -------\n漢字  NULL\nx     X'00FF'\n␛␀␊\n"
        for words in ([], ["--format", "table"], ["--format=text"]):
            self.assertEqual(self.exitlint("query", sql, *words).stdout, expected)

    def test_csv_is_that_of_rfc_4180(self):
        sql = """SELECT 'a,b' AS "x,y", 'say "no"' AS q, 'one' || char(10) || 'two' AS q, NULL AS n, '' AS e, 1.5"""
        self.assertEqual(self.raw("--format", "csv", sql),
                         b'"x,y",q,q,n,e,1.5\r\n"a,b","say ""no""","one\ntwo",,"",1.5\r\n')
        lone = self.raw("--format", "csv", "SELECT NULL AS n").decode()
        self.assertEqual(list(csv.reader(io.StringIO(lone))), [["n"], [""]])

    def test_csv_is_exact_in_a_file_and_harmless_in_a_log(self):
        sql = "SELECT '::error::' || char(27) || '##[x]' AS t"
        self.assertEqual(self.raw("--format", "csv", sql).decode(), 't\r\n"::error::␛## [x]"\r\n')
        self.assertEqual(self.raw("--format", "csv", "-o", "out.csv", sql), b"")
        self.assertEqual((self.root / "out.csv").read_bytes(), b't\r\n"::error::\x1b##[x]"\r\n')

    def test_json_has_real_types(self):
        sql = ("SELECT 9223372036854775807 AS i, 0.1 + 0.2 AS r, 1e20 AS big, 1e999 AS inf, '7' AS t, NULL AS n, "
               "x'' AS b, CAST(x'41e9' AS TEXT) AS latin, char(0, 27, 0x1F600) || '##[x]' AS odd")
        self.assertEqual(self.rows(sql), [{"i": 2**63 - 1, "r": 0.1 + 0.2, "big": 1e20, "inf": "Inf", "t": "7",
                                           "n": None, "b": "X''", "latin": "Aé", "odd": "\0\x1b😀##[x]"}])
        self.assertNotIn(b"##[", self.raw("--format", "json", sql))

    def test_json_loses_no_column_of_a_repeated_name(self):
        self.assertEqual(self.rows('SELECT 1 AS a, 2 AS "a:1", 3 AS a'), [{"a": 1, "a:1": 2, "a:2": 3}])

    def test_no_rows(self):
        outputs = [self.raw("--format", name, "SELECT rule FROM findings WHERE 0") for name in ("table", "csv", "json")]
        self.assertEqual(outputs, [b"rule\n----\n", b"rule\r\n", b"[]\n"])

    def test_a_long_result_is_whole(self):
        for count in (10000, 25001):
            self.assertEqual(self.rows(f"{ENDLESS} LIMIT {count}"), [{"i": i + 1} for i in range(count)])


class Statements(QueryTest):
    def test_comments_semicolons_and_standard_input(self):
        for sql in ("SELECT 1 AS a;", "-- first\nSELECT 1 AS a; ; /* ; DROP */ -- last", "; SELECT 1 AS a"):
            self.assertEqual(self.rows(sql), [{"a": 1}])
            self.assertEqual(self.rows("-", stdin=None, input="\ufeff" + sql), [{"a": 1}])
        self.assertEqual(self.raw("--format", "csv", "-p", "build", "--", "SELECT ';' AS a"), b"a\r\n;\r\n")

    def test_the_schema_can_be_read(self):
        for sql in ("PRAGMA table_info(edges)", "SELECT name FROM pragma_table_info('edges')"):
            self.assertIn("callee_id", [row["name"] for row in self.rows(sql)])
        self.assertIn({"name": "edges"}, self.rows("SELECT name FROM sqlite_master"))
        self.assertGreater(self.rows("PRAGMA user_version")[0]["user_version"], 3)
        self.assertEqual(self.rows("SELECT value FROM json_each('[5]')"), [{"value": 5}])
        self.assertTrue(self.rows("EXPLAIN QUERY PLAN SELECT * FROM edges"))

    def files(self):
        return {path: path.read_bytes() for path in self.scratch.rglob("*") if path.is_file()}

    def test_nothing_can_be_changed_or_made(self):
        before = self.files()
        for sql in ("DELETE FROM findings", "DELETE FROM edges", "INSERT INTO meta VALUES ('a', 1) RETURNING name",
                    "WITH t AS (SELECT 1) UPDATE findings SET line = 0", "DROP TABLE findings", "REINDEX", "ANALYZE",
                    "CREATE TEMP TABLE t (a)", "CREATE VIEW v AS SELECT 1", "ALTER TABLE findings ADD COLUMN c",
                    "PRAGMA user_version = 9", "PRAGMA journal_mode = WAL", "PRAGMA query_only(0)", "PRAGMA optimize",
                    "PRAGMA writable_schema = ON", "ATTACH 'new.db' AS other", "VACUUM", "VACUUM INTO 'copy.db'",
                    "BEGIN EXCLUSIVE", "SELECT load_extension('absent')"):
            with self.subTest(sql):
                self.assertIn("may only read", self.error(sql))
        self.assertIn("may not be modified", self.error("UPDATE sqlite_master SET sql = ''"))
        for sql in ("SELECT 1; DELETE FROM findings", "SELECT 1; -- a\nSELECT 2", "SELECT 1; nonsense"):
            self.assertIn("one statement", self.error(sql))
        self.assertEqual(self.files(), before)

    def test_errors_say_what_exists(self):
        self.assertRegex(self.error("SELECT * FROM edgs"), r"no such table: edgs; the nearest is 'edges'\n.*lock_sites")
        self.assertRegex(self.error("SELECT e.calee FROM Edges e"), r"nearest is 'callee'\n  edges has caller, ")
        self.assertIn("exit_handlers", self.error(".tables"))
        self.assertIn('near "SELEC": syntax error', self.error("SELEC 1"))

    def test_bad_input(self):
        self.assertIn("empty", self.error(" /* */ ;"))
        self.assertIn("empty", self.error("-"))
        self.assertIn("parameter", self.error("SELECT * FROM edges WHERE callee = :name"))
        self.assertIn("in quotes", self.error("SELECT", "1"))
        self.assertIn("table (default), csv or json", self.error("--format", "sarif", "SELECT 1"))
        self.assertIn("not text", self.error("-", stdin=None, input="SELECT 1;\0\0\0DELETE FROM findings"))
        self.assertIn("1 MiB", self.error("-", stdin=None, input="SELECT 1" + " " * 2**20))

    def test_a_query_that_fails_midway_leaves_the_old_file(self):
        self.write({"out.txt": "old"})
        sql = ENDLESS.replace("SELECT i FROM", "SELECT iif(i < 15000, i, json('{')) FROM")
        self.assertIn("malformed JSON", self.error("-o", "out.txt", sql))
        self.assertEqual((self.root / "out.txt").read_text(), "old")


class Endless(QueryTest):
    def start(self, sql):
        process = subprocess.Popen([TOOL, "query", sql], cwd=self.root, env=self.env, stdout=subprocess.PIPE,
                                   stderr=subprocess.PIPE,
                                   preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        self.assertEqual(process.stdout.readline(), b"i\n")
        return process

    def test_a_closed_pipe_ends_it(self):
        process = self.start(ENDLESS)
        process.stdout.close()
        self.assertEqual((process.wait(TIMEOUT), process.stderr.read()), (0, b""))

    def test_it_keeps_no_check_waiting_and_ctrl_c_ends_it(self):
        process = self.start(ENDLESS + " WHERE i <= 10000")
        self.write({"log.c": "void log_failure(const char *what) {}\n"})
        self.assertEqual(self.exitlint("check").stderr, "")
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(TIMEOUT), -signal.SIGINT)
