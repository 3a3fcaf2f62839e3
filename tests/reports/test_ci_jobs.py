"""The shell steps of the GitHub action and the GitLab template, run with the real tool on a local repository."""
import json
import re
import shutil
import tarfile

import yaml

from support import CLEAN, DEADLOCK, EXITING_LOG, REPOSITORY, ProjectTest

ACTION = yaml.safe_load((REPOSITORY / "ci/github/action.yml").read_text())
TEMPLATE = yaml.safe_load((REPOSITORY / "ci/gitlab/exitlint.yml").read_text())[".exitlint"]


class JobTest(ProjectTest):
    def change_that_adds_an_exit(self):
        self.project(CLEAN)
        self.commit()
        self.git("branch", "base")
        self.write({"log.c": EXITING_LOG})
        self.commit()


class ActionTest(JobTest):
    def run_action(self, status, **given):
        """Runs each `run` step as the runner would, and returns the log and the outputs."""
        values = {f"inputs.{name}": spec["default"] for name, spec in ACTION["inputs"].items()}
        given = {"changed_since": "", **given}
        values.update({f"inputs.{name.replace('_', '-')}": text for name, text in given.items()})
        files = {name: self.scratch / name for name in ("GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY")}
        for path in files.values():
            path.write_text("")
        env = {**self.env, **files, "GITHUB_ACTION_PATH": REPOSITORY / "ci/github", "RUNNER_TEMP": self.scratch}
        steps = [step for step in ACTION["runs"]["steps"] if "run" in step]
        log = ""
        for step in steps:
            own = {name: values[re.fullmatch(r"\$\{\{ (.*) }}", text)[1]] for name, text in step["env"].items()}
            own["PATH"] = ":".join([*files["GITHUB_PATH"].read_text().splitlines(), env["PATH"]])
            log += self.run_program("bash", "-eo", "pipefail", "-c", step["run"], env={**env, **own},
                                    status=status if step is steps[-1] else 0).stdout
            outputs = dict(line.split("=", 1) for line in files["GITHUB_OUTPUT"].read_text().splitlines())
            values.update({f"steps.check.outputs.{name}": value for name, value in outputs.items()})
        return log, outputs

    def test_a_pull_request_is_annotated_on_its_changed_line(self):
        self.change_that_adds_an_exit()
        log, outputs = self.run_action(1, changed_since="base")
        self.assertRegex(log, r"(?m)^::error file=log\.c,line=7,.*exit-deadlock")
        self.assertIn("pool_close", (self.scratch / "GITHUB_STEP_SUMMARY").read_text())
        reports = self.root / outputs["reports"]
        self.assertEqual(len(json.loads((reports / "exitlint.sarif").read_text())["runs"][0]["results"]), 1)
        self.assertIn("pool_close", (reports / "exitlint.html").read_text())

    def test_each_setting_reaches_the_tool(self):
        self.project(DEADLOCK)
        self.exitlint("baseline", "--output", "known findings")
        self.write({"quiet.yml": "version: 1\nrules:\n  exit-deadlock: warning\n"})
        self.run_action(1, build_dir="build")
        self.run_action(0, fail_level="off")
        self.run_action(0, baseline="known findings")
        self.run_action(0, arguments="--rule -exit-deadlock -j 1")
        self.assertIn("::warning file=pool.c", self.run_action(0, config="quiet.yml")[0])
        self.assertNotIn("::warning", self.run_action(0, config="quiet.yml", min_level="error")[0])

    def test_strict_fails_and_still_publishes(self):
        self.project({**CLEAN, "broken.c": '#include "missing.h"\n'})
        log, outputs = self.run_action(2, strict="true")
        self.assertIn("missing.h", log)
        self.assertIn("reports", outputs)

    def test_old_results_are_not_published_when_the_job_cannot_be_done(self):
        self.project(DEADLOCK)
        self.run_action(1)
        shutil.rmtree(self.root / "build")
        self.assertEqual(self.run_action(2), ("", {"status": "2"}))

    def test_a_tarball_comes_before_the_path(self):
        self.write({"packed/bin/exitlint": "#!/bin/sh\necho from the tarball; exit 2\n"})
        (self.root / "packed/bin/exitlint").chmod(0o755)
        with tarfile.open(self.root / "tool.tar.gz", "w:gz") as archive:
            archive.add(self.root / "packed", "exitlint-1.0")
        self.assertEqual(self.run_action(2, tarball="tool.tar.gz")[0], "from the tarball\n")


class TemplateTest(JobTest):
    def run_job(self, status, **variables):
        tool = self.scratch / "tool"
        if not tool.exists():
            shutil.copytree(REPOSITORY / "ci", tool / "ci")
            for command in (["init", "-q"], ["add", "-A"], ["commit", "-q", "-m", "Tool"]):
                self.git(*command, cwd=tool)
        env = {**self.env, "TMPDIR": self.scratch, "EXITLINT_REPOSITORY": tool.as_uri(), **variables}
        return self.run_program("sh", "-ec", "\n".join(TEMPLATE["script"]), env=env, status=status).stdout

    def test_a_merge_request_fails_on_what_it_touches_and_publishes_everything(self):
        self.change_that_adds_an_exit()
        self.assertIn("[exit-deadlock]", self.run_job(1, CI_MERGE_REQUEST_DIFF_BASE_SHA="base"))
        self.assertIn("1 elsewhere", self.run_job(0, CI_MERGE_REQUEST_DIFF_BASE_SHA="main"))
        artifacts = TEMPLATE["artifacts"]
        entries = json.loads((self.root / artifacts["reports"]["codequality"]).read_text())
        self.assertEqual([entry["check_name"] for entry in entries], ["exit-deadlock"])
        for pattern in artifacts["paths"] + TEMPLATE["cache"]["paths"]:
            self.assertTrue(list(self.root.glob(pattern)), pattern)
