"""The shell steps of the GitHub action and the GitLab template, run with the real tool on a local repository."""
import json
import os
import re
import shutil
import tarfile

import yaml

from support import CLEAN, DEADLOCK, EXITING_LOG, POOL, REPOSITORY, RETURNING_LOG, TOOL, ProjectTest

ACTION = yaml.safe_load((REPOSITORY / "ci/github/action.yml").read_text())
TEMPLATE = yaml.safe_load((REPOSITORY / "ci/gitlab/exitlint.yml").read_text())[".exitlint"]


class JobTest(ProjectTest):
    def change_that_adds_an_exit(self):
        self.project(CLEAN)
        self.commit()
        self.git("branch", "base")
        self.write({"log.c": EXITING_LOG})
        self.commit()

    def change_to_an_old_finding(self):
        """Adds a comment on the line where a finding of the base is reported."""
        self.project(DEADLOCK)
        self.commit()
        self.git("branch", "base")
        self.write({"pool.c": POOL.replace('memory");', 'memory"); /* Rare. */')})
        self.commit()

    def clone_shallowly(self):
        """Moves to a clone that has only the last commit, as a job gets by default."""
        origin, self.root = self.root, self.scratch / "clone"
        self.git("clone", "-q", "--depth", "1", origin.as_uri(), self.root, cwd=self.scratch)
        self.write_database(CLEAN)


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
            for name, value in (line.split("=", 1) for line in files["GITHUB_OUTPUT"].read_text().splitlines()):
                values[f"steps.{step['id']}.outputs.{name}"] = value
            files["GITHUB_OUTPUT"].write_text("")
        return log, {name.split(".")[-1]: value for name, value in values.items() if name.startswith("steps.check.")}

    def sarif(self, outputs):
        return json.loads((self.root / outputs["reports"] / "exitlint.sarif").read_text())["runs"][0]

    def test_a_pull_request_is_annotated_on_its_changed_line(self):
        self.change_that_adds_an_exit()
        log, outputs = self.run_action(1, changed_since="base")
        self.assertRegex(log, r"(?m)^::error file=log\.c,line=7,.*exit-deadlock")
        self.assertIn("pool_close", (self.scratch / "GITHUB_STEP_SUMMARY").read_text())
        self.assertEqual(len(self.sarif(outputs)["results"]), 1)

    def test_a_macro_that_now_exits_fails(self):
        log = RETURNING_LOG.replace("what);\n", "what);\n    GIVE_UP();\n")
        self.project({**CLEAN, "log.c": '#include "policy.h"\n' + log, "policy.h": "#define GIVE_UP() (void)0\n"})
        self.commit()
        self.git("branch", "base")
        self.write({"policy.h": "#define GIVE_UP() exit(1)\n"})
        self.commit()
        self.assertRegex(self.run_action(1, changed_since="base")[0], r"(?m)^::error .*exit-deadlock")
        self.run_action(0, changed_since="base", arguments="--rule -exit-deadlock")

    def test_a_comment_on_an_old_finding_passes_and_the_files_keep_the_finding(self):
        self.change_to_an_old_finding()
        log, outputs = self.run_action(0, changed_since="base")
        self.assertNotIn("::error", log)
        self.assertEqual(len(self.sarif(outputs)["results"]), 1)
        self.assertIn("pool_close", (self.root / outputs["reports"] / "exitlint.html").read_text())
        self.run_action(1, changed_since="0" * 40)

    def test_a_flag_is_judged_by_the_target_branchs_database(self):
        log = RETURNING_LOG.replace("what);\n", "what);\n#ifdef FATAL\n    exit(1);\n#endif\n")
        self.project({**CLEAN, "log.c": log, "Makefile": "CFLAGS =\n"})
        self.commit()
        self.git("branch", "base")
        self.run_action(0)
        self.project({**CLEAN, "log.c": log, "Makefile": "CFLAGS = -DFATAL\n"}, ["-DFATAL"])
        self.commit()
        self.run_action(1, changed_since="base")
        (self.root / ".exitlint/facts.db").unlink()
        self.assertIn("not checked", self.run_action(0, changed_since="base")[0])

    def test_a_shallow_clone_fetches_its_base(self):
        self.change_to_an_old_finding()
        self.clone_shallowly()
        self.assertNotIn("::error", self.run_action(0, changed_since="origin/base")[0])
        self.git("merge-base", "origin/base", "HEAD")

    def test_booleans_take_any_letter_case_and_nothing_else(self):
        self.project({**CLEAN, "broken.c": '#include "missing.h"\n'})
        for word in ("True", "1", "YES", "on "):
            self.assertEqual(self.run_action(2, strict=word, upload_sarif=word)[1]["upload-sarif"], "true")
        for word in ("FALSE", "0", "No", "off", ""):
            self.assertEqual(self.run_action(0, strict=word, upload_sarif=word)[1]["upload-sarif"], "false")
        for name in ("strict", "upload_sarif"):
            self.assertEqual(self.run_action(2, **{name: "ture"}), ("", {"status": "2"}))

    def test_only_a_refused_run_fails_the_upload(self):
        self.project({**CLEAN, "gone.c": ""})
        (self.root / "gone.c").unlink()
        for status, given in ((0, {}), (2, {"strict": "true"}), (2, {"arguments": "--strict"})):
            run = self.sarif(self.run_action(status, **given)[1])
            self.assertEqual(run["properties"]["summary"]["units"]["failed"], 1)
            self.assertEqual(run["invocations"][0]["executionSuccessful"], status == 0)

    def test_other_actions_are_pinned_by_commit(self):
        for name in ("action.yml", "example-workflow.yml"):
            for used in re.findall(r"uses: ([^.].*)", (REPOSITORY / "ci/github" / name).read_text()):
                self.assertRegex(used, r"@[0-9a-f]{40} # v\d+\.\d+\.\d+$")

    def test_each_setting_reaches_the_tool(self):
        self.project(DEADLOCK)
        self.exitlint("baseline", "--output", "known findings")
        self.write({"quiet.yml": "version: 1\nrules:\n  exit-deadlock: warning\n"})
        self.run_action(1, build_dir="build")
        self.run_action(0, fail_level="off")
        self.run_action(0, baseline="known findings")
        self.run_action(0, arguments="--rule -exit-deadlock -j 1")
        self.assertIn("reports", self.run_action(1, config="quiet.yml", arguments="--fail-level warning")[1])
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
        env = {**self.env, "EXITLINT_REPOSITORY": tool.as_uri(), **variables}
        return self.run_program("sh", "-ec", "\n".join(TEMPLATE["script"]), env=env, status=status).stdout

    def test_a_merge_request_fails_on_what_it_brings_and_publishes_everything(self):
        self.change_that_adds_an_exit()
        self.assertIn("[exit-deadlock]", self.run_job(1, CI_MERGE_REQUEST_DIFF_BASE_SHA="base"))
        self.assertNotIn("[exit-deadlock]", self.run_job(0, CI_MERGE_REQUEST_DIFF_BASE_SHA="main"))
        artifacts = TEMPLATE["artifacts"]
        entries = json.loads((self.root / artifacts["reports"]["codequality"]).read_text())
        self.assertEqual([entry["check_name"] for entry in entries], ["exit-deadlock"])
        for pattern in artifacts["paths"] + TEMPLATE["cache"]["paths"]:
            self.assertTrue(list(self.root.glob(pattern)), pattern)

    def test_a_merged_result_is_not_blamed_for_the_target_branch(self):
        self.change_that_adds_an_exit()
        self.git("checkout", "-q", "-b", "request", "base")
        self.write({"README": "Pool\n"})
        self.commit()
        self.git("checkout", "-q", "-b", "result", "main")
        self.git("merge", "-q", "--no-edit", "request")
        base, target = self.git("rev-parse", "base", "main").stdout.split()
        self.clone_shallowly()
        self.run_job(0, CI_MERGE_REQUEST_DIFF_BASE_SHA=base, CI_MERGE_REQUEST_TARGET_BRANCH_SHA=target)
        self.run_job(1, CI_MERGE_REQUEST_DIFF_BASE_SHA=base, CI_MERGE_REQUEST_TARGET_BRANCH_SHA="")


class ProvideTest(ProjectTest):
    """ci/provide in a checkout whose product is one script, which CPack packs as it does the real one."""

    def setUp(self):
        super().setUp()
        shutil.copytree(REPOSITORY / "ci", self.root / "ci")
        self.write({f"{name}/file": "" for name in "analyzer cmake db docs/rules packaging reports".split()})
        self.write({"ci/setup": "#!/bin/sh\necho installing packages >&2\n", "CMakeLists.txt": """\
            cmake_minimum_required(VERSION 3.21)
            project(exitlint LANGUAGES NONE)
            install(PROGRAMS rules/exitlint DESTINATION bin)
            include(CPack)
            """})
        folders = self.env["PATH"].split(os.pathsep)
        self.env["PATH"] = os.pathsep.join(each for each in folders if not shutil.which(TOOL.name, path=each))

    def provide(self, version):
        """Whether a new job had to build."""
        self.write({"rules/exitlint": f"#!/bin/sh\necho {version}\n"})
        shutil.rmtree(self.scratch / "job", ignore_errors=True)
        done = self.run_program("ci/provide", self.scratch / "job", "", "cache")
        self.assertEqual(self.run_program(f"{done.stdout.strip()}/exitlint").stdout, f"{version}\n")
        return "installing packages" in done.stderr

    def test_it_builds_again_only_for_other_sources_or_a_damaged_cache(self):
        self.assertEqual([self.provide(version) for version in (1, 1, 2, 2)], [True, False, True, False])
        (kept,) = (self.root / "cache").iterdir()
        kept.write_bytes(kept.read_bytes()[:40])
        self.assertEqual([self.provide(2), self.provide(2)], [True, False])
