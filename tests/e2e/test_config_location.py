"""A configuration in a subfolder is used or named."""
from gating import PROGRAM, SOURCES, GateTest

MODEL = "models:\n  - match: vendor_compile\n    exits: exit\n"
NATIVE = [f"native/{name}" for name in SOURCES]


class SubfolderTest(GateTest):
    """The program is in native/, and has a deadlock only by the model in native/.exitlint.yml."""

    def setUp(self):
        super().setUp()
        for name in PROGRAM:
            (self.root / name).unlink()
        self.project({**{f"native/{name}": text for name, text in PROGRAM.items()}, "native/.exitlint.yml": MODEL})
        self.append("native/app.h", "void vendor_compile(int n);\n")
        self.edit("native/step.c", "total += n;", "vendor_compile(n);")
        self.native = self.root / "native"

    def add_source(self, name):
        self.write({name: "int unused_%d;\n" % len(name)})
        self.write_database([*NATIVE, name])

    def assert_used(self, *words):
        for folder in (self.root, self.native):
            self.assertEqual(self.exitlint("check", *words, cwd=folder, status=1).stderr, "")

    def test_it_is_used_from_any_folder(self):
        self.assert_used()

    def test_generated_sources_do_not_count(self):
        self.add_source("build/generated.c")
        self.assert_used()

    def test_it_is_used_if_the_build_is_in_its_folder(self):
        self.add_source("shared/util.c")
        self.edit("build/compile_commands.json", f'"{self.root}/build"', f'"{self.native}/build"')
        (self.root / "build").rename(self.native / "build")
        self.assert_used("-p", self.native / "build")

    def test_the_hook_comes_to_the_same_choice(self):
        self.edit("native/work.c", "step(n);", "total = n;")
        self.save()
        self.edit("native/work.c", "total = n;", "step(n);")
        self.assert_gate(1)

    def test_the_gate_warns_once_and_not_for_the_base(self):
        self.write({".exitlint.yml": "models: [{match: old_name}]"})
        self.save()
        self.write({".exitlint.yml": ""})
        self.git("add", "-A")
        stderr = self.exitlint("check", "--staged").stderr
        self.assertEqual(stderr.count("is not used"), 1)
        self.assertNotIn("old_name", stderr)

    def test_the_gate_does_not_see_an_untracked_one(self):
        self.edit("native/work.c", "step(n);", "total = n;")
        self.save()
        self.edit("native/work.c", "total = n;", "step(n);")
        self.git("add", "-A")
        self.write({".exitlint.yml": "rules: {all: off}"})
        self.assertNotIn("is not used", self.exitlint("check", "--staged", status=1).stderr)

    def test_report_uses_its_baseline(self):
        self.append("native/.exitlint.yml", "baseline: known\n")
        self.exitlint("baseline")
        self.assertTrue((self.native / "known").exists())
        self.assertIn("1 in the baseline", self.exitlint("report").stdout)

    def test_its_patterns_start_at_its_folder(self):
        self.append("native/.exitlint.yml", "overrides: [{paths: ^work, rules: {all: warning}}]")
        self.assertIn("1 warning", self.exitlint("check").stdout)

    def test_it_is_named_if_it_covers_only_a_part(self):
        self.add_source("other/util.c")
        for folder in (self.root, self.native):
            stderr = self.exitlint("check", cwd=folder).stderr
            self.assertEqual(stderr.count("native/.exitlint.yml is not used"), 1)
            self.assertIn("--config", stderr)
        self.assert_used("--config", self.native / ".exitlint.yml")

    def test_the_roots_wins_and_the_others_are_named(self):
        self.write({".exitlint.yml": "", ".exitlint.yaml": "", "docs/.exitlint.yml": ""})
        stderr = self.exitlint("check").stderr
        self.assertIn("native/.exitlint.yml is not used, since .exitlint.yml is", stderr)
        self.assertIn(" .exitlint.yaml is not used", stderr)
        self.assertNotIn("docs/", stderr)
        self.assertIn("docs/.exitlint.yml is not used", self.exitlint("check", cwd=self.root / "docs").stderr)

    def test_an_excluded_one_is_not_named(self):
        self.write({".exitlint.yml": r"exclude: ^native/\.exitlint\.yml"})
        self.assertEqual(self.exitlint("check").stderr, "")

    def test_it_is_nearer_than_one_above_the_root(self):
        (self.scratch / ".exitlint.yml").write_text("rules: {all: off}")
        self.assertIn(f"{self.scratch}/.exitlint.yml is not used", self.exitlint("check", status=1).stderr)
