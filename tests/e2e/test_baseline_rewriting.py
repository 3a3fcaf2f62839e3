"""What `exitlint baseline` keeps, and what it takes for fixed."""
from gating import PROGRAM, SOURCES, GateTest, deadlock

OLD_HEADER = "# exitlint baseline, version 1\n"
HEADER = "# exitlint baseline, version 2\n"
# As release e3a50d3 writes them.
OLD_KEPT = "exit-deadlock work.c kept mutex 14b70e2910b1102c0000-099d7435\n"
OLD_MENDED = "exit-deadlock work.c mended mutex 57735e566831e23e0000-099d7435\n"


class RewritingTest(GateTest):
    """Starts with a baseline of two deadlocks in work.c: kept() and mended()."""

    def setUp(self):
        super().setUp()
        self.set_deadlocks("kept", "mended")
        self.adopt_baseline()
        self.path = self.root / "exitlint.baseline"

    def set_deadlocks(self, *names):
        self.write({"work.c": PROGRAM["work.c"] + "".join(deadlock(name) for name in names)})

    def entries(self):
        """Each entry's function, to its reason."""
        lines = [line for line in self.path.read_text().splitlines() if line and not line.startswith("#")]
        return {line.split()[2]: line.partition(" # ")[2] for line in lines}

    def give_reason(self, function, reason):
        lines = self.path.read_text().splitlines()
        self.path.write_text("".join(f"{line} # {reason}\n" if f" {function} " in line else line + "\n"
                                     for line in lines))

    def tally(self, *words):
        summary = self.report(*words)["summary"]
        return summary["fixed"], summary["unjudged"]

    def assert_both_ways_keep_it(self, *words):
        before = self.path.read_text()
        for way in (["--prune"], []):
            self.assertIn("kept 2 entries that this run could not judge",
                          self.exitlint("baseline", *way, *words).stderr)
            self.assertEqual(self.path.read_text(), before)
        self.assertEqual(self.tally(*words), (0, 2))


class Pruning(RewritingTest):
    def test_it_only_removes(self):
        self.set_deadlocks("kept", "fresh")
        self.assertEqual(self.tally(), (1, 0))
        self.assertIn("removed 1 fixed entry", self.exitlint("baseline", "--prune").stderr)
        self.assertEqual(list(self.entries()), ["kept"])
        self.exitlint("check", status=1)

    def test_an_outgrown_entry_stays_as_it_is(self):
        before = self.path.read_text()
        self.edit("work.c", "exit(2);", "exit(2);\n    if (n < 0)\n        exit(3);")
        self.exitlint("baseline", "--prune")
        self.assertEqual(self.path.read_text(), before)
        self.exitlint("check", status=1)

    def test_every_other_byte_of_a_version_1_file_stays(self):
        def saved(*lines):
            return "".join(lines).replace("\n", " \r\n").encode("utf-8-sig") + b"# caf\xe9"
        self.path.write_bytes(saved(OLD_HEADER, OLD_MENDED, "\n# ours\n", OLD_KEPT, OLD_MENDED))
        self.set_deadlocks("kept")
        self.exitlint("baseline", "--prune")
        self.assertEqual(self.path.read_bytes(), saved(OLD_HEADER, "\n# ours\n", OLD_KEPT))

    def test_it_needs_a_sound_baseline(self):
        self.append("exitlint.baseline", "<<<<<<< HEAD\n")
        self.assertIn("merge conflict", self.exitlint("baseline", "--prune", status=2).stderr)
        self.path.unlink()
        self.assertIn("there is no baseline", self.exitlint("baseline", "--prune", status=2).stderr)
        self.assertFalse(self.path.exists())


class Unjudged(RewritingTest):
    def test_a_rule_that_is_off(self):
        self.assert_both_ways_keep_it("--rule", "-all,lock-leak")
        self.exitlint("check")

    def test_a_path_that_is_excluded_or_turned_off(self):
        for words in ("exclude: [work]\n", "overrides:\n  - paths: [work]\n    rules: {exit-deadlock: off}\n"):
            with self.subTest(words):
                self.write({".exitlint.yml": "baseline: exitlint.baseline\n" + words})
                self.assert_both_ways_keep_it()
                self.exitlint("baseline", "--prune", "--ignore-gaps")
                self.assertEqual(len(self.entries()), 2)

    def test_a_unit_that_failed(self):
        (self.root / "work.c").unlink()
        self.assert_both_ways_keep_it()
        self.exitlint("baseline", "--prune", "--ignore-gaps")
        self.assertEqual(len(self.entries()), 2)

    def test_a_file_that_this_build_lacks_until_it_is_deleted(self):
        self.write_database(["main.c", "step.c"])
        self.assert_both_ways_keep_it()
        (self.root / "work.c").unlink()
        self.assertEqual(self.tally(), (2, 0))

    def test_a_header_that_is_not_generated_yet(self):
        self.set_deadlocks()
        self.write({"build/generated.h": "#define REQUIRE(ok) do { if (!(ok)) exit(1); } while (0)\n"})
        self.edit("step.c", '"app.h"\n', '"app.h"\n#include "build/generated.h"\n')
        self.edit("step.c", "total += n;", "REQUIRE(n < 3);")
        self.exitlint("baseline")
        self.edit("build/generated.h", "exit(1)", "total = -1")
        self.assertEqual(self.tally(), (1, 0))
        (self.root / "build/generated.h").unlink()
        self.assertEqual(self.tally(), (0, 1))
        self.assertIn("1 baseline entry could not be judged", self.exitlint("check").stdout)

    def test_the_user_can_say_that_a_gap_hides_nothing(self):
        self.set_deadlocks("kept")
        self.append("step.c", '#include "never.h"\n')
        self.assertIn("--ignore-gaps would remove 1", self.exitlint("baseline", "--prune").stderr)
        self.assertEqual(list(self.entries()), ["kept", "mended"])
        self.exitlint("baseline", "--prune", "--ignore-gaps")
        self.assertEqual(list(self.entries()), ["kept"])

    def test_an_entry_keeps_the_places_that_are_out_of_sight(self):
        self.make_step_exit()
        self.edit("work.c", "    step(n);", "    if (n == 2) exit(9);\n    step(n);")
        self.exitlint("baseline")
        (self.root / "step.c").rename(self.root / "away")
        self.exitlint("baseline")
        (self.root / "away").rename(self.root / "step.c")
        self.exitlint("check")


class Reasons(RewritingTest):
    def test_the_option_is_for_the_entries_that_are_added(self):
        self.give_reason("kept", "see #12")
        self.set_deadlocks("kept", "mended", "fresh")
        self.exitlint("baseline", "--reason", " until 2.0 ")
        self.assertEqual(self.entries(), {"fresh": "until 2.0", "kept": "see #12", "mended": ""})
        self.assertEqual({finding["function"]: finding["baseline_reason"] for finding in self.report()["findings"]},
                         {"fresh": "until 2.0", "kept": "see #12", "mended": None})
        self.assertIn("one line", self.exitlint("baseline", "--reason", "a\nb", status=2).stderr)
        self.assertIn("--prune", self.exitlint("baseline", "--prune", "--reason", "a", status=2).stderr)

    def test_comments_stay_above_their_entries(self):
        _, kept, mended = self.path.read_text().splitlines(keepends=True)
        self.path.write_text(f"{HEADER}# ours\n\n# about mended\n{mended}# about kept\n{kept}# the end\n")
        self.exitlint("baseline")
        text = f"{HEADER}# ours\n\n# about kept\n{kept}# about mended\n{mended}# the end\n"
        self.assertEqual(self.path.read_text(), text)
        self.assertEqual(self.exitlint("baseline", "--output", "-").stdout, text)

    def test_a_reason_outlasts_a_rename_in_either_version(self):
        (self.root / "work.c").rename(self.root / "worker.c")
        self.write_database([name.replace("work", "worker") for name in SOURCES])
        for text, status in ((self.path.read_text(), 0), (OLD_HEADER + OLD_KEPT + OLD_MENDED, 1)):
            with self.subTest(text):
                self.path.write_text(text)
                self.give_reason("kept", "why")
                self.exitlint("check", status=status)
                self.exitlint("baseline", "--prune")
                self.exitlint("baseline")
                self.assertEqual(self.entries(), {"kept": "why", "mended": ""})
                self.assertNotIn("work.c", self.path.read_text())

    def test_a_conflict_or_a_damaged_line_loses_none(self):
        _, kept, mended = self.path.read_text().splitlines()
        self.path.write_text(f"{HEADER}<<<<<<< a\n{kept} # ours\n=======\n{kept} # theirs\n>>>>>>> b\n"
                             f"{mended[:-2]} # cut short\n")
        self.exitlint("check", status=2)
        self.assertIn("exitlint.baseline:7:", self.exitlint("baseline").stderr)
        self.assertEqual(self.entries(), {"kept": "ours; theirs", "mended": ""})
        self.assertIn("# cut short", self.path.read_text())

    def test_a_file_that_it_cannot_understand_is_left_alone(self):
        for data in (HEADER.replace("2", "3").encode(), b"# a list\nof things\n", b"\0\0\1# why"):
            with self.subTest(data):
                self.path.write_bytes(data)
                self.assertIn("nothing was written", self.exitlint("baseline", status=2).stderr)
                self.assertEqual(self.path.read_bytes(), data)


class Versions(RewritingTest):
    def test_version_1_excuses_any_growth_until_it_is_upgraded(self):
        self.path.write_text(OLD_HEADER + OLD_KEPT + OLD_MENDED)
        self.edit("work.c", "exit(2);", "exit(2);\n    if (n < 0)\n        exit(3);")
        self.exitlint("check")
        self.assertEqual(self.path.read_text(), OLD_HEADER + OLD_KEPT + OLD_MENDED)
        self.exitlint("baseline")
        self.assertTrue(self.path.read_text().startswith(HEADER))
        self.edit("work.c", "exit(3);", "exit(3);\n    if (n == 1)\n        exit(4);")
        self.exitlint("check", status=1)

    def test_an_upgrade_keeps_the_lines_that_it_cannot_judge(self):
        self.path.write_text(OLD_HEADER + OLD_KEPT + OLD_MENDED)
        self.exitlint("baseline", "--rule", "-exit-deadlock")
        self.assertEqual(self.path.read_text(), HEADER + OLD_KEPT + OLD_MENDED)
        self.exitlint("check")

    def test_a_union_merge_of_the_two(self):
        self.write({".gitattributes": "exitlint.baseline merge=union\n", "exitlint.baseline": OLD_HEADER + OLD_KEPT})
        self.set_deadlocks("kept")
        self.save()
        self.git("checkout", "-q", "-b", "upgrade")
        self.exitlint("baseline")
        self.save()
        self.git("checkout", "-q", "main")
        self.set_deadlocks("kept", "mended")
        self.append("exitlint.baseline", OLD_MENDED)
        self.save()
        self.git("merge", "-q", "upgrade")
        self.assertEqual(self.report(status=0)["summary"]["fixed"], 0)
        self.exitlint("baseline")
        self.assertEqual(len(self.path.read_text().splitlines()), 3)
