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
        self.assertEqual(self.levels(status=1),
                         {"src/a.c": "error", "tests/t.c": "note", "tests/strict/s.c": "warning"})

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


class PlacesTest(OverrideTest):
    """One hold of a lock spans an exit in aux/ and one in src/."""

    def setUp(self):
        super().setUp()
        self.project({**PROGRAM, "aux/b.h": "exit(2);\n", "src/a.c": HEADER + """
void hold(int n)
{
    pthread_mutex_lock(&mutex);
    if (n == 1)
#include "../aux/b.h"
    if (n == 2)
        exit(1);
    pthread_mutex_unlock(&mutex);
}
"""})

    def places(self):
        (finding,) = self.report("--min-level", "note")["findings"]
        return finding["level"], [place["location"]["file"] for place in (finding, *finding["other_places"])]

    def test_the_loudest_place_is_the_headline(self):
        self.assertEqual(self.places(), ("error", ["aux/b.h", "src/a.c"]))
        self.configure("overrides: [{paths: ^aux/, rules: {all: note}}]")
        self.assertEqual(self.places(), ("error", ["src/a.c", "aux/b.h"]))

    def test_a_place_that_is_off_or_excluded_goes_alone(self):
        for text in ("overrides: [{paths: ^aux/, rules: {all: off}}]", "exclude: ^aux/"):
            self.configure(text)
            self.assertEqual(self.places(), ("error", ["src/a.c"]))

    def test_either_thread_of_a_cycle_counts(self):
        order = HEADER + """extern pthread_mutex_t a, b;
void {0}{1}(void) {{ pthread_mutex_lock(&{0}); pthread_mutex_lock(&{1}); pthread_mutex_unlock(&{1});
                     pthread_mutex_unlock(&{0}); }}
"""
        self.project({"one/x.c": order.format("a", "b"), "two/y.c": order.format("b", "a")})
        for folder, file in (("one", "one/x.c"), ("two", "two/y.c")):
            self.configure("overrides: [{paths: ^%s/, rules: {lock-order: on}}]" % folder)
            self.assertEqual(self.levels(), {file: "warning"})


class ExcuseTest(OverrideTest):
    def test_a_comment_where_its_rule_is_off_is_not_unused(self):
        self.append("tests/t.c", "// exitlint-ignore exit-deadlock: it was here once\nint gone;\n")
        self.assertIn(("unused-suppression", "tests/t.c", 10), self.findings())
        self.configure(QUIET.replace("all:", "exit-deadlock:"))
        self.assertEqual([rule for rule, _, _ in self.findings()], ["exit-deadlock"])

    def test_an_entry_where_its_rule_is_off_is_not_fixed(self):
        self.adopt_baseline()
        before = (self.root / "exitlint.baseline").read_text()
        self.append(".exitlint.yml", QUIET)
        self.assertEqual(self.report(status=0)["summary"]["fixed"], 0)
        self.exitlint("baseline", "--prune")
        self.assertEqual((self.root / "exitlint.baseline").read_text(), before)

    def test_the_gate_passes_a_fault_in_a_quiet_path_only(self):
        self.configure(QUIET)
        self.save()
        self.append("tests/t.c", deadlock("more"))
        self.assert_gate(0)
        self.edit(".exitlint.yml", "^tests/", "^tests/strict/")
        self.assert_gate(1)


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
