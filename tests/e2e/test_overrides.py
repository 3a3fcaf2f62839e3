"""Rules, levels and flags by path."""
import json

from gating import PROGRAM, GateTest, deadlock

HEADER = '#include "../app.h"\n'
FILES = {"src/a.c": HEADER + deadlock("in_src"), "tests/t.c": HEADER + deadlock("in_tests"),
         "tests/strict/s.c": HEADER.replace("..", "../..") + deadlock("in_strict")}
QUIET = "overrides:\n  - paths: ^tests/\n    rules: {all: off}\n"


class OverrideTest(GateTest):
    def setUp(self):
        super().setUp()
        self.project({**PROGRAM, **FILES})

    def configure(self, text):
        self.write({".exitlint.yml": text})

    def levels(self, *words, status=None):
        report = self.report("--min-level", "note", *words, status=status)
        return {found["location"]["file"]: found["level"] for found in report["findings"]}


class LevelsTest(OverrideTest):
    def test_later_overrides_win(self):
        self.configure("""\
            overrides:
              - {paths: [^tests/], rules: {all: note}}
              - {paths: [/strict/], rules: {exit-deadlock: warning}}
            """)
        self.assertEqual(self.levels(status=1), {"src/a.c": "error", "tests/t.c": "note", "tests/strict/s.c": "warning"})

    def test_a_rule_by_name_wins_over_all_in_either_order(self):
        for rules in ("exit-deadlock: on, all: off", "all: off, exit-deadlock: on"):
            self.configure("overrides: [{paths: ., rules: {%s}}]" % rules)
            self.assertEqual(set(self.levels(status=1).values()), {"error"})

    def test_a_ceiling_neither_raises_nor_turns_on(self):
        for top, expected in (("note", {"note"}), ("off", set())):
            self.configure("rules: {exit-deadlock: %s}\noverrides: [{paths: ., rules: {all: warning}}]" % top)
            self.assertEqual(set(self.levels(status=0).values()), expected)

    def test_a_rule_that_is_off_can_be_on_for_a_path(self):
        self.configure("rules: {all: off}\noverrides: [{paths: ^src/, rules: {exit-deadlock: on}}]")
        self.assertEqual(self.levels(status=1), {"src/a.c": "error"})

    def test_a_path_can_raise_a_level(self):
        self.configure("rules: {exit-deadlock: note}\noverrides: [{paths: strict, rules: {exit-deadlock: error}}]")
        self.assertEqual(self.levels(status=1), {"src/a.c": "note", "tests/t.c": "note", "tests/strict/s.c": "error"})

    def test_the_verdict_still_caps_the_level(self):
        self.project({"order.c": """\
            #include <pthread.h>
            pthread_mutex_t a, b;
            #define BOTH(x, y) pthread_mutex_lock(&x); pthread_mutex_lock(&y); \\
                pthread_mutex_unlock(&y); pthread_mutex_unlock(&x)
            void one(void) { BOTH(a, b); }
            void two(void) { BOTH(b, a); }
            """})
        self.configure("overrides: [{paths: order, rules: {lock-order: error}}]")
        self.assertEqual(self.levels(status=0), {"order.c": "warning"})

    def test_the_command_line_has_the_last_word(self):
        self.configure(QUIET + "  - {paths: ^src/, rules: {exit-deadlock: on}}")
        self.assertEqual(list(self.levels()), ["src/a.c"])
        self.assertCountEqual(self.levels("--rule", "exit-deadlock"), FILES)
        self.assertEqual(self.levels("--rule", "-exit-deadlock"), {})

    def test_what_is_turned_off_is_counted(self):
        self.configure(QUIET)
        for command in ("check", "check", "report"):
            self.assertIn("2 turned off by path", self.exitlint(command, status=1).stdout)
        self.assertEqual(self.report()["summary"]["turned_off"], 2)

    def test_a_path_through_a_quiet_file_counts(self):
        self.project(PROGRAM)
        self.make_step_exit()
        self.configure("overrides: [{paths: ^step, rules: {all: off}}]")
        self.assertEqual(self.levels(status=1), {"work.c": "error"})


class FlagsTest(OverrideTest):
    def project_with(self, test, flags=()):
        self.project({**PROGRAM, **{name: text.replace("\nvoid", f"\n#if {test}\nvoid") + "#endif\n"
                                    for name, text in FILES.items()}}, flags)

    def test_a_path_adds_and_a_later_one_takes_away(self):
        self.project_with("defined X")
        self.configure("""\
            overrides:
              - {paths: ^tests/, flags: {add: [-D, X]}}
              - {paths: /strict/, flags: {remove: -D}}
            """)
        self.assertEqual(list(self.levels("--strict")), ["tests/t.c"])

    def test_a_path_removes_a_flag_of_the_build(self):
        self.project_with("!defined X", ["-DX"])
        self.assertEqual(self.levels(), {})
        self.configure("overrides: [{paths: ^src/, flags: {remove: -DX}}]")
        self.assertEqual(list(self.levels()), ["src/a.c"])


class UnmatchedPatternTest(OverrideTest):
    def test_a_pattern_that_matches_no_file_is_named_on_every_run(self):
        self.configure("exclude: [^vendr/]\noverrides:\n  - paths: [^src/, ^test/]\n    rules: {all: note}")
        for command in ("check", "check", "report"):
            done = self.exitlint(command, "--format", "json", status=1)
            self.assertIn(".exitlint.yml:1:11: the pattern '^vendr/' matches no file", done.stderr)
            self.assertIn(".exitlint.yml:3:20: the pattern '^test/' matches no file", done.stderr)
            self.assertEqual(len(json.loads(done.stdout)["warnings"]), 2)

    def test_headers_and_files_outside_the_build_count(self):
        self.configure(r"exclude: ['/pthread\.h$', ^unbuilt/]")
        self.assertEqual(len(self.report()["warnings"]), 1)
        self.write({"unbuilt/deep/x.c": ""})
        self.assertEqual(self.exitlint("check", status=1).stderr, "")
