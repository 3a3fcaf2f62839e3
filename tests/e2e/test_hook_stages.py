"""When the real pre-commit program runs the hook of .pre-commit-hooks.yaml, and what the hook then judges."""
import json
import re
import shutil
import subprocess

from gating import PROGRAM, GateTest, deadlock
from support import REPOSITORY

MANIFEST = REPOSITORY / ".pre-commit-hooks.yaml"
FOUND = "[exit-deadlock]"


class Stages(GateTest):
    def setUp(self):
        super().setUp()
        source = self.scratch / "hooks"
        source.mkdir()
        shutil.copy(MANIFEST, source)
        for words in (["init", "-q"], ["add", "-A"], ["commit", "-q", "-m", "Hooks"], ["tag", "v0.0"]):
            self.git(*words, cwd=source)
        entry = {"repo": source.as_uri(), "rev": "v0.0", "hooks": [{"id": "exitlint"}]}
        self.write({".pre-commit-config.yaml": json.dumps({"repos": [entry]})})
        self.save()
        self.git("init", "-q", "--bare", self.scratch / "remote.git")
        self.git("remote", "add", "origin", self.scratch / "remote.git")

    def install(self, *types):
        self.run_program("pre-commit", "install", *(f"--hook-type={name}" for name in types))

    def said(self, *words, status=0):
        return self.git(*words, status=status, stderr=subprocess.STDOUT).stdout

    def by_hand(self, *words, status):
        return self.run_program("pre-commit", "run", *words, status=status).stdout

    def branch(self, name, change):
        """Commits a change on a new branch, and goes back to main."""
        self.git("checkout", "-q", "-b", name)
        change()
        self.save()
        self.git("checkout", "-q", "main")

    def add_a_variable(self):
        self.append("main.c", "int spare;\n")

    def test_both_hooks_have_the_same_stages(self):
        text = MANIFEST.read_text()
        stages = re.findall(r"stages: (.*)", text)
        self.assertEqual(stages, stages[:1] * text.count("- id:"))

    def test_a_commit_runs_it_once_and_a_checkout_never(self):
        self.install("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "post-checkout", "post-merge")
        self.branch("exits", self.make_step_exit)
        self.assertNotIn("exitlint.", self.said("checkout", "exits"))
        self.assertNotIn("exitlint.", self.said("checkout", "main"))
        self.add_a_variable()
        self.assertEqual(self.said("commit", "-am", "Change").count("hook id: exitlint"), 1)
        self.make_step_exit()
        self.assertIn(FOUND, self.said("commit", "-am", "Change", status=1))

    def test_a_merge(self):
        self.write({"work.c": "".join(line for line in PROGRAM["work.c"].splitlines(True) if "mutex" not in line)})
        self.save()
        self.branch("exits", self.make_step_exit)
        self.branch("harmless", self.add_a_variable)
        self.write({"work.c": PROGRAM["work.c"]})
        self.save()
        self.install("pre-merge-commit")
        self.assertIn("hook id: exitlint", self.said("merge", "--no-edit", "harmless"))
        self.assertIn(FOUND, self.said("merge", "--no-edit", "exits", status=1))

    def test_a_push_is_judged_by_what_it_sends(self):
        self.append("work.c", deadlock("old"))
        self.save()
        self.git("push", "-q", "origin", "main")
        self.branch("exits", self.make_step_exit)
        self.branch("harmless", self.add_a_variable)
        self.install("pre-push")
        self.assertIn(FOUND, self.said("push", "origin", "exits", status=1))
        self.assertIn(FOUND, self.said("push", "origin", "exits:main", status=1))
        self.git("checkout", "-q", "exits")
        self.assertIn(FOUND, self.said("push", "origin", "HEAD", status=1))
        self.assertIn("hook id: exitlint", self.said("push", "origin", "harmless"))
        self.assertIn("hook id: exitlint", self.said("push", "origin", "harmless:main"))

    def test_a_first_push_is_judged_by_its_branch_too(self):
        self.branch("exits", self.make_step_exit)
        self.install("pre-push")
        self.assertIn(FOUND, self.said("push", "origin", "exits", status=1))
        self.git("checkout", "-q", "exits")
        self.assertIn("hook id: exitlint", self.said("push", "origin", "main"))

    def test_a_range_starts_where_its_ends_forked(self):
        self.branch("harmless", self.add_a_variable)
        self.branch("exits", self.make_step_exit)
        self.assertIn(FOUND, self.by_hand("--from-ref", "harmless", "--to-ref", "exits", status=1))
        self.git("checkout", "-q", "exits")
        self.by_hand("--from-ref", "main", "--to-ref", "harmless", status=0)
        self.branch("older", self.add_a_variable)
        self.git("checkout", "-q", "-b", "fixed", "exits")
        self.write({"step.c": PROGRAM["step.c"]})
        self.save()
        self.by_hand("--from-ref", "fixed", "--to-ref", "older", status=0)

    def test_all_files_reports_old_findings(self):
        self.make_step_exit()
        self.save()
        self.assertIn(FOUND, self.by_hand("--all-files", status=1))
        self.assertIn(FOUND, self.by_hand("--all-files", "--hook-stage", "manual", status=1))
