"""The GitHub action and its example workflow under actionlint, which Debian does not package."""
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import yaml

from fixtures import REPOSITORY

ACTION = REPOSITORY / "ci" / "github"
SEARCHED = os.pathsep.join([os.environ["PATH"], str(REPOSITORY / "build-tools" / "bin")])
ACTIONLINT = os.environ.get("ACTIONLINT") or shutil.which("actionlint", path=SEARCHED)


@unittest.skipUnless(ACTIONLINT, "put actionlint on the path, or set ACTIONLINT")
class ActionlintTest(unittest.TestCase):
    def complaints(self, workflow):
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder)
            shutil.copytree(ACTION, root / ".exitlint-tool/ci/github")
            (root / ".git").mkdir()
            (root / ".github/workflows").mkdir(parents=True)
            (root / ".github/workflows/exitlint.yml").write_text(workflow)
            done = subprocess.run([ACTIONLINT, "-no-color"], cwd=root, capture_output=True, text=True)
        self.assertEqual(done.returncode, 1 if done.stdout else 0, done.stderr)
        return done.stdout

    def test_the_example_workflow_passes(self):
        self.assertEqual(self.complaints((ACTION / "example-workflow.yml").read_text()), "")

    def test_the_example_is_checked_against_the_action(self):
        misspelt = (ACTION / "example-workflow.yml").read_text().replace("build-dir:", "build-folder:")
        self.assertIn('input "build-folder" is not defined', self.complaints(misspelt))

    def test_the_steps_of_the_action_pass(self):
        """actionlint reads only an action's inputs, so its steps are checked as those of a reusable workflow."""
        action = yaml.safe_load((ACTION / "action.yml").read_text())
        inputs = {name: {"type": "string"} for name in action["inputs"]}
        job = {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"],
               "outputs": {name: output["value"] for name, output in action["outputs"].items()},
               "env": {"SINCE": action["inputs"]["changed-since"]["default"]}}
        workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}
        self.assertEqual(self.complaints(yaml.safe_dump(workflow)), "")
