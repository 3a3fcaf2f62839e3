"""The plain git hook, and the two hooks of .pre-commit-hooks.yaml under the real pre-commit program."""
import json
import os
import shutil
import unittest

from support import CLEAN, EXITING_LOG, IS_SANITIZED, POOL, REPOSITORY, RETURNING_LOG, TOOL, ProjectTest

FIXED_POOL = POOL.replace("""    if (!pool)
        log_failure("out of memory");
    pthread_mutex_unlock(&pool_lock);
""", """    void *grown = pool;
    pthread_mutex_unlock(&pool_lock);
    if (!grown)
        log_failure("out of memory");
""")


class HookTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.project(CLEAN)
        self.commit()
        self.hook = self.root / ".git/hooks/pre-commit"

    def try_commit(self, files, *words, status):
        """Stages `files`, and gives all that `git commit` prints."""
        self.write(files)
        self.git("add", "--", *files)
        done = self.git("commit", "-m", "Change", *words, status=status)
        return done.stdout + done.stderr

    def assert_blocks_the_bug_and_passes_the_fix(self):
        said = self.try_commit({"log.c": EXITING_LOG}, status=1)
        self.assertRegex(said, r"pool\.c:14:.*\[exit-deadlock\]")
        self.assertIn("No findings", self.try_commit({"pool.c": FIXED_POOL}, status=0))


class PlainHook(HookTest):
    def test_it_blocks_the_bug_and_passes_the_fix(self):
        self.exitlint("hook", "install")
        self.assert_blocks_the_bug_and_passes_the_fix()

    def test_a_partly_staged_file_is_judged_by_its_staged_part(self):
        self.exitlint("hook", "install")
        self.write({"log.c": EXITING_LOG})
        self.git("add", "log.c")
        self.write({"log.c": "/* Unstaged. */\n" + RETURNING_LOG})
        self.assertIn("exit-deadlock", self.try_commit({}, status=1))
        self.git("add", "log.c")
        self.write({"log.c": "/* Unstaged. */\n" + EXITING_LOG})
        self.try_commit({}, status=0)
        self.assertIn("exit-deadlock", self.try_commit({}, "--all", status=1))
        self.assertIn("exit-deadlock", self.try_commit({}, "log.c", status=1))

    def test_it_works_in_a_linked_work_tree(self):
        self.exitlint("hook", "install")
        self.git("worktree", "add", self.scratch / "linked")
        self.root = self.scratch / "linked"
        self.write_database(CLEAN)
        self.assert_blocks_the_bug_and_passes_the_fix()

    def test_it_never_overwrites_or_removes_another_hook(self):
        self.exitlint("hook", "install")
        edited = self.hook.read_text().replace("exec ", "make lint\nexec ")
        for text in ("#!/bin/sh\nmake lint\n", edited):
            self.hook.write_text(text)
            self.assertIn("exitlint hook run", self.exitlint("hook", "install", status=2).stderr)
            self.exitlint("hook", "uninstall", status=2)
            self.assertEqual(self.hook.read_text(), text)

    def test_it_goes_in_the_repositorys_hook_folder_but_not_in_a_global_one(self):
        self.git("config", "--global", "core.hooksPath", self.scratch / "hooks")
        self.assertIn("all your repositories", self.exitlint("hook", "install", status=2).stderr)
        self.git("config", "core.hooksPath", "tools/hooks")
        self.exitlint("hook", "install", cwd=self.root / "build")
        self.assertIn("exit-deadlock", self.try_commit({"log.c": EXITING_LOG}, status=1))

    def test_installing_again_changes_the_options_and_uninstalling_removes_it(self):
        self.exitlint("hook", "install")
        (self.root / "build").rename(self.root / "it's built")
        self.exitlint("hook", "install", "-p", "it's built", "--fail-level", "off")
        (self.root / "build").mkdir()
        self.assertIn("exit-deadlock", self.try_commit({"log.c": EXITING_LOG}, status=0))
        self.exitlint("hook", "uninstall")
        self.assertFalse(self.hook.exists())

    def test_with_no_database_it_says_how_to_get_one_but_passes_documents(self):
        self.exitlint("hook", "install")
        shutil.rmtree(self.root / "build")
        self.try_commit({"README.md": "Pool\n"}, status=0)
        said = self.try_commit({"log.c": EXITING_LOG}, status=1)
        for build_system in ("CMake", "Meson", "Bazel", "Make"):
            self.assertIn(build_system, said)

    def test_a_spent_budget_passes_and_says_what_is_left(self):
        self.project({**CLEAN, **{f"unit{i}.c": f"int unit{i};\n" for i in range(8)}})
        self.commit()
        self.write({".exitlint.yml": "hook:\n  time_budget: 0.001\n"})
        self.exitlint("hook", "install")
        said = self.try_commit({"log.c": "\n" + RETURNING_LOG}, status=0)
        self.assertRegex(said, r"(?s)\d+ unchecked.*exitlint index")
        self.exitlint("index")
        self.assertIn("Analysed 10 units.", self.exitlint("check", "--staged").stdout)

    def test_a_budget_that_is_spent_before_the_rules_end_is_not_a_clean_result(self):
        lockers = "".join(f"void f{i}(pthread_mutex_t *m) {{ pthread_mutex_lock(m); pthread_mutex_unlock(m); }}\n"
                          for i in range(1000))
        self.write({"log.c": EXITING_LOG + "#include <pthread.h>\n" + lockers})
        self.exitlint("index")
        spent = ("check", "--time-budget", "1e-9")
        done = self.exitlint(*spent)
        self.assertIn("No findings, but the analysis is incomplete.", done.stdout)
        self.assertIn("2 unchecked", done.stdout)
        self.assertRegex(done.stderr, r"ran out before the rules ended.*`exitlint check` finishes")
        self.assertFalse(json.loads(self.exitlint(*spent, "--format", "json").stdout)["summary"]["complete"])
        self.assertIn("before the rules ended", self.exitlint(*spent, "--strict", status=2).stderr)
        self.assertIn("no results yet", self.exitlint("report", status=2).stderr)
        self.assertRegex(self.exitlint(*spent, "--timings").stderr, r"Summaries.* reused [1-9]")
        whole = self.exitlint("check", status=1).stdout
        self.assertEqual(self.exitlint(*spent, status=1).stdout, whole)


class PreCommit(HookTest):
    def use(self, hook, parts=".pre-commit-hooks.yaml"):
        """Points pre-commit at a repository of the present files that start with `parts`, committed or not."""
        def left_out(folder, names):
            return [name for name in names if folder == str(REPOSITORY)
                    and (name.startswith((".git", "build", "tests")) or not name.startswith(parts))]

        source = shutil.copytree(str(REPOSITORY), self.scratch / "exitlint", ignore=left_out)
        for words in (["init", "-q"], ["add", "-A"], ["commit", "-q", "-m", "All"], ["tag", "v0.0"]):
            self.git(*words, cwd=source)
        entry = {"repo": source.as_uri(), "rev": "v0.0", "hooks": [{"id": hook}]}
        self.write({".pre-commit-config.yaml": json.dumps({"repos": [entry]})})
        self.commit()
        self.run_program("pre-commit", "install")

    def test_the_installed_hook(self):
        self.use("exitlint")
        self.assert_blocks_the_bug_and_passes_the_fix()

    def test_a_run_with_nothing_staged_checks_the_range_or_everything(self):
        self.use("exitlint")
        self.try_commit({"log.c": EXITING_LOG}, "--no-verify", status=0)
        self.try_commit({"README.md": "Pool\n"}, status=0)
        self.assertIn("exit-deadlock", self.run_program("pre-commit", "run", "--all-files", status=1).stdout)
        self.run_program("pre-commit", "run", "--from-ref", "HEAD~1", "--to-ref", "HEAD")
        self.run_program("pre-commit", "run", "--from-ref", "HEAD~2", "--to-ref", "HEAD", status=1)

    @unittest.skipIf(IS_SANITIZED, "it builds its own exitlint")
    def test_the_hook_that_builds_does_so_once(self):
        """The hook configures, generates and links. Its compiler copies the objects that are already built."""
        self.use("exitlint-build", parts="")
        path = [folder for folder in self.env["PATH"].split(os.pathsep) if folder != str(TOOL.parent)]
        self.env.update(PATH=os.pathsep.join(path), BUILT=str(TOOL.parent),
                        CMAKE_C_COMPILER_LAUNCHER=str(REPOSITORY / "tests/e2e/reuse-object"))
        self.assertIn("building", self.try_commit({"log.c": "\n" + RETURNING_LOG}, status=0))
        self.assert_blocks_the_bug_and_passes_the_fix()
        self.assertNotIn("building", self.try_commit({"README.md": "Pool\n"}, status=0))
