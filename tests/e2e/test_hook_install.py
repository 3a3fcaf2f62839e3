"""`exitlint hook install` and `uninstall`: two hooks, other people's hooks, and the check of the options."""
import shutil
import subprocess

from gating import PROGRAM, GateTest

NAMES = ["pre-commit", "pre-merge-commit"]
FOREIGN = "#!/bin/sh\n# Some day: exitlint hook run\ntrue\n"
# As release e3a50d3 writes it.
RELEASED = """\
#!/bin/sh
# Written by `exitlint hook install`; checksum af9c6c4f
tool='/usr/local/bin/exitlint'
[ -x "$tool" ] || tool=exitlint
exec "$tool" hook run
"""


class InstallTest(GateTest):
    def setUp(self):
        super().setUp()
        self.save()
        self.folder = self.root / ".git/hooks"

    def hooks(self):
        return {path.name: path.read_text() for path in sorted(self.folder.iterdir()) if path.suffix != ".sample"}

    def put(self, name, text):
        (self.folder / name).write_text(text)
        (self.folder / name).chmod(0o755)

    def assert_refuses_a_merge_that_deadlocks(self):
        self.write({"work.c": "".join(line for line in PROGRAM["work.c"].splitlines(True) if "mutex" not in line)})
        self.save()
        self.git("checkout", "-q", "-b", "exits")
        self.make_step_exit()
        self.save()
        self.git("checkout", "-q", "-b", "harmless", "main")
        self.append("main.c", "int spare;\n")
        self.save()
        self.git("checkout", "-q", "main")
        self.write({"work.c": PROGRAM["work.c"]})
        self.save()
        self.git("merge", "--no-edit", "harmless")
        before = self.git("rev-parse", "HEAD").stdout
        said = self.git("merge", "--no-edit", "exits", status=1, stderr=subprocess.STDOUT).stdout
        self.assertIn("[exit-deadlock]", said)
        self.git("commit", "--no-edit", status=1)
        self.assertEqual(self.git("rev-parse", "HEAD").stdout, before)


class TwoHooks(InstallTest):
    def test_a_merge_is_judged_and_uninstall_leaves_nothing(self):
        self.exitlint("hook", "install")
        self.assert_refuses_a_merge_that_deadlocks()
        self.exitlint("hook", "uninstall")
        self.assertEqual(self.hooks(), {})

    def test_another_hook_in_either_place_stops_both(self):
        for name in NAMES:
            self.put(name, FOREIGN)
            self.assertIn(f"{name} is another hook", self.exitlint("hook", "install", status=2).stderr)
            self.assertEqual(self.hooks(), {name: FOREIGN})
            (self.folder / name).unlink()

    def test_another_hook_that_runs_exitlint_is_kept_and_the_missing_one_added(self):
        text = FOREIGN + "exitlint hook run || exit\n"
        for name in NAMES:
            self.put(name, text)
            self.assertIn("options of its own", self.exitlint("hook", "install").stderr)
            self.assertEqual(list(self.hooks()), NAMES)
            self.assertIn(name, self.exitlint("hook", "uninstall", status=2).stderr)
            self.assertEqual(self.hooks(), {name: text})
            (self.folder / name).chmod(0o644)  # git ignores it now
            self.exitlint("hook", "install", status=2)
            (self.folder / name).unlink()

    def test_a_merge_hook_that_runs_the_commit_hook_is_enough(self):
        text = '#!/bin/sh\n. git-sh-setup\ntest -x "$GIT_DIR/hooks/pre-commit" && exec "$GIT_DIR/hooks/pre-commit"\n:\n'
        self.put("pre-merge-commit", text)
        self.exitlint("hook", "install")
        self.assert_refuses_a_merge_that_deadlocks()
        self.exitlint("hook", "uninstall")
        self.assertEqual(self.hooks(), {"pre-merge-commit": text})

    def test_an_edited_merge_hook_keeps_the_options_of_both(self):
        self.exitlint("hook", "install")
        self.append(".git/hooks/pre-merge-commit", "# Mine.\n")
        before = self.hooks()
        self.assertIn("edited", self.exitlint("hook", "install", "--strict", status=2).stderr)
        self.assertEqual(self.hooks(), before)

    def test_the_one_hook_of_an_earlier_release_is_completed_or_removed(self):
        self.put("pre-commit", RELEASED)
        self.exitlint("hook", "install")
        self.assertEqual(list(self.hooks()), NAMES)
        self.assertEqual(len(set(self.hooks().values())), 1)
        self.put("pre-commit", RELEASED)
        self.put("pre-merge-commit", FOREIGN)
        self.exitlint("hook", "uninstall")
        self.assertEqual(self.hooks(), {"pre-merge-commit": FOREIGN})


class Options(InstallTest):
    def test_a_mistake_is_named_and_nothing_is_written(self):
        self.write({"wrong.yml": "rules:\n  lock-ordr: off\n", "names.yml": "baseline: gone.baseline\n"})
        mistakes = [("--rule", "lock-ordr", "lock-ordr"), ("--rule", "all,-lock-ordr", "lock-ordr"),
                    ("--config", "gone.yml", "gone.yml"), ("--config", "wrong.yml", "wrong.yml:2"),
                    ("--config", "names.yml", "gone.baseline"), ("--baseline", "gone", "gone"),
                    ("--baseline", "main.c", "main.c"), ("--library", "gone.so", "gone.so"),
                    ("--library", "main.c", "main.c"), ("--db", "build", "is a folder")]
        for option, value, said in mistakes:
            with self.subTest(option=option, value=value):
                self.assertIn(said, self.exitlint("hook", "install", option, value, status=2).stderr)
                self.assertEqual(self.hooks(), {})

    def test_a_mistake_leaves_the_installed_hooks(self):
        self.assertNotIn("warning", self.exitlint("hook", "install", "--rule", "-all,lock-order").stderr)
        before = self.hooks()
        self.exitlint("hook", "install", "--rule", "lock-ordr", status=2)
        self.assertEqual(self.hooks(), before)

    def test_paths_are_from_the_top(self):
        self.write({"tools/lint.yml": "version: 1\n"})
        self.save()
        inside = self.root / "tools"
        said = self.exitlint("hook", "install", "--config", "lint.yml", cwd=inside, status=2).stderr
        self.assertIn("top of the repository", said)
        done = self.exitlint("hook", "install", "--config", "tools/lint.yml", "-p", "build", cwd=inside)
        self.assertNotIn("warning", done.stderr)
        self.make_step_exit()
        self.git("add", "-A")
        self.assertIn("[exit-deadlock]", self.try_commit(1))

    def test_a_build_that_is_not_there_yet_is_a_warning(self):
        shutil.rmtree(self.root / "build")
        for words in ([], ["-p", "out"], ["-p", "out", "--library", "out/libapp.so"]):
            self.assertRegex(self.exitlint("hook", "install", *words).stderr, "warning: .*no compile database")
        self.exitlint("hook", "install", "-p", "out", "--config", "gone.yml", status=2)
        self.assertEqual(list(self.hooks()), NAMES)
        self.assertFalse((self.root / ".exitlint").exists())

    def test_a_fault_in_the_projects_own_configuration_is_a_warning(self):
        self.write({".exitlint.yml": "baseline: later.baseline\n"})
        self.assertRegex(self.exitlint("hook", "install").stderr, "warning: .*later.baseline")
        self.assertNotIn("warning", self.exitlint("hook", "install", "--no-baseline").stderr)
