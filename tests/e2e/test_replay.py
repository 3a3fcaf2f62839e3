"""bench/replay.py, which holds the hook against two cold checks at each commit of a history."""
from __future__ import annotations

import json
import shlex
import sys

from gating import GateTest
from support import REPOSITORY, TOOL

CONFIGURE = """\
import glob, json, os
os.makedirs("build", exist_ok=True)
entries = [{"directory": os.getcwd(), "file": name, "arguments": ["cc", "-c", name, "-o", f"build/{name}.o"]}
           for name in sorted(glob.glob("*.c"))]
with open("build/compile_commands.json", "w") as file:
    json.dump(entries, file)
"""


class ReplayTest(GateTest):
    def setUp(self) -> None:
        super().setUp()
        self.write({"configure.py": CONFIGURE})
        self.save()
        self.git("tag", "start")

    def replay(self, status: int, *words: str) -> str:
        return self.run_program(sys.executable, "-B", REPOSITORY / "bench/replay.py", ".", "start..HEAD",
                                f"{shlex.quote(sys.executable)} configure.py", "--tool", TOOL, "--reports",
                                self.scratch / "reports", *words, status=status).stdout

    def test_only_the_commit_that_brings_a_fault_is_refused(self) -> None:
        self.make_step_exit()
        self.save()
        self.git("mv", "work.c", "job.c")
        self.save()
        for name in "job.c", "main.c", "app.h":
            self.edit(name, "work(", "job(")
        self.save()
        self.edit("step.c", "exit(1);", "return;")
        self.save()
        output = self.replay(0)
        verdicts = [line.split()[1] for line in output.split("\n\n")[0].splitlines() if not line.startswith(" ")]
        self.assertEqual(verdicts, ["refused", "passed", "passed", "passed"])
        self.assertIn("new: error exit-deadlock work.c:6 work mutex\n", output)
        self.assertIn("followed: error exit-deadlock job.c:6 work mutex -> error exit-deadlock job.c:6 job", output)
        self.assertIn("| The 4 commits with something to compile |", output)

    def test_a_disagreement_with_a_kept_report_fails(self) -> None:
        self.make_step_exit()
        self.save()
        self.replay(0, "--only-cold")
        kept = self.scratch / "reports" / (self.git("rev-parse", "HEAD").stdout.strip() + ".json")
        kept.write_text(json.dumps({"findings": []}))
        output = self.replay(1, "--no-times")
        self.assertIn("NOT NEW: error exit-deadlock work.c:6 work mutex\n", output)
        self.assertIn("wrong verdicts: 1, wrong sets: 1", output)
