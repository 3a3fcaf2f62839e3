"""Baselines, --changed-since and --staged."""
import json
import shutil

from support import CLEAN, DEADLOCK, EXITING_LOG, POOL, RETURNING_LOG, ProjectTest

FOUND = [("exit-deadlock", "pool.c", 14)]
# --changed-since and --staged put the annotation on the changed line: the call to exit.
FOUND_AT_EXIT = [("exit-deadlock", "log.c", 7)]
UNRELATED = "\nint unrelated(void)\n{\n    return 1;\n}\n"
SECOND_BUG = """
void pool_trim(void)
{
    pthread_mutex_lock(&pool_lock);
    log_failure("not supported");
    pthread_mutex_unlock(&pool_lock);
}
"""
TWO_BUGS = POOL.replace("\nint main", SECOND_BUG + "\nint main").replace("return 0;", "pool_trim();\n    return 0;")


class Baselines(ProjectTest):
    def setUp(self):
        super().setUp()
        self.project(DEADLOCK)
        self.exitlint("baseline")

    def summary(self, *words, status=0):
        done = self.exitlint("check", "--baseline", "exitlint.baseline", "--format", "json", *words, status=status)
        summary = json.loads(done.stdout)["summary"]
        return summary["errors"], summary["in_baseline"], summary["fixed"]

    def test_only_a_new_finding_fails(self):
        self.assertEqual(self.summary(), (0, 1, 0))
        self.write({"pool.c": TWO_BUGS})
        self.assertEqual(self.summary(status=1), (1, 1, 0))
        self.assertEqual(self.findings("--baseline", "exitlint.baseline"), [("exit-deadlock", "pool.c", 28)])

    def test_a_fixed_finding_is_counted_but_a_hidden_one_is_not(self):
        self.assertEqual(self.summary("--rule", "-all"), (0, 0, 0))
        self.write({"log.c": RETURNING_LOG})
        self.assertEqual(self.summary(), (0, 0, 1))

    def test_it_survives_moved_lines_reformatting_and_another_folder(self):
        self.root = shutil.copytree(self.root, self.scratch / "elsewhere", ignore=shutil.ignore_patterns(".exitlint"))
        self.project({**DEADLOCK, "pool.c": "\n\n" + POOL.replace("(", " (\n\t").replace("\n{", " {")})
        self.assertEqual(self.summary(), (0, 1, 0))

    def test_it_survives_a_lambda_being_added_above_another(self):
        source = """\
            #include <cstdlib>
            #include <mutex>
            static std::mutex mutex;
            int main(int argc, char **) {
                std::atexit([] { std::lock_guard<std::mutex> hold(mutex); });
                //
                [&] { std::lock_guard<std::mutex> hold(mutex); if (argc > 1) std::exit(1); }();
            }
            """
        self.project({"main.cpp": source})
        self.exitlint("baseline")
        self.write({"main.cpp": source.replace("//", "[] {}();\n\n")})
        self.assertEqual(self.summary(), (0, 1, 0))

    def test_the_configuration_can_name_it(self):
        self.write({".exitlint.yml": "baseline: accepted.txt\n"})
        self.assertIn("exitlint baseline", self.exitlint("check", status=2).stderr)
        self.exitlint("baseline")
        self.assertEqual((self.root / "accepted.txt").read_text(), (self.root / "exitlint.baseline").read_text())
        self.exitlint("check")
        self.exitlint("report")
        self.exitlint("check", "--no-baseline", status=1)

    def test_strict_keeps_the_old_one_when_a_unit_is_incomplete(self):
        before = (self.root / "exitlint.baseline").read_text()
        self.write({"log.c": '#include "generated.h"\n'})
        self.exitlint("baseline", "--strict", status=2)
        self.assertEqual((self.root / "exitlint.baseline").read_text(), before)


class ChangedSince(ProjectTest):
    def after(self, before, change):
        self.project(before)
        self.commit()
        self.write(change)
        return self.findings("--changed-since", "HEAD")

    def test_an_exit_in_one_file_flags_the_lock_in_another(self):
        self.assertEqual(self.after(CLEAN, {"log.c": EXITING_LOG}), FOUND_AT_EXIT)
        self.assertIn("pool.c:14", self.exitlint("check", "--changed-since", "HEAD", status=1).stdout)
        done = self.exitlint("report", "--changed-since", "HEAD", "--format", "github", status=1)
        self.assertIn("::error file=log.c,line=7,", done.stdout)

    def test_an_old_finding_is_only_counted(self):
        self.assertEqual(self.after(DEADLOCK, {"log.c": EXITING_LOG + UNRELATED}), [])
        self.assertIn("1 that the base has too", self.exitlint("check", "--changed-since", "HEAD").stdout)

    def test_a_deletion_counts(self):
        guarded = EXITING_LOG.replace("    exit", "    return;\n    exit")
        self.assertEqual(self.after({**CLEAN, "log.c": guarded}, DEADLOCK), FOUND_AT_EXIT)

    def test_the_locks_declaration_counts(self):
        recursive = "#define _GNU_SOURCE\n" + POOL.replace("MUTEX_INITIALIZER", "RECURSIVE_MUTEX_INITIALIZER_NP")
        self.assertEqual(self.after({**DEADLOCK, "pool.c": recursive}, DEADLOCK), [("exit-deadlock", "pool.c", 6)])

    def test_a_rename_alone_changes_nothing_whether_git_knows_of_it_or_not(self):
        self.after(DEADLOCK, {})
        (self.root / "log.c").rename(self.root / "lög file.c")
        self.write_database(["pool.c", "lög file.c"])
        self.assertEqual(self.findings("--changed-since", "HEAD"), [])
        self.git("add", "-A")
        self.assertEqual(self.findings("--changed-since", "HEAD"), [])

    def test_later_commits_on_the_other_branch_are_not_ours(self):
        self.after(DEADLOCK, {})
        self.git("branch", "topic")
        self.write(CLEAN)
        self.commit("Fix")
        self.git("switch", "-q", "topic")
        self.assertEqual(self.findings("--changed-since", "main"), [])

    def test_the_users_diff_settings_do_not_matter(self):
        self.after(CLEAN, DEADLOCK)
        for key, value in [("diff.noprefix", "true"), ("color.ui", "always"), ("diff.external", "true")]:
            self.git("config", key, value)
        self.assertEqual(self.findings("--changed-since", "HEAD"), FOUND_AT_EXIT)

    def test_an_unknown_commit_or_no_repository_is_2(self):
        self.project(CLEAN)
        self.assertIn("git repository", self.exitlint("check", "--changed-since", "main", status=2).stderr)
        self.commit()
        self.assertIn("no commit 'trunk'", self.exitlint("check", "--changed-since", "trunk", status=2).stderr)


class Staged(ProjectTest):
    def stage(self, files):
        self.write(files)
        self.git("add", *files)

    def test_the_first_commit_is_all_new(self):
        self.project(DEADLOCK)
        self.git("init", "-q")
        self.stage(DEADLOCK)
        self.assertEqual(self.findings("--staged"), FOUND)

    def test_the_index_is_judged_and_quoted_not_the_work_tree(self):
        self.project(CLEAN)
        self.commit()
        self.stage({"log.c": EXITING_LOG})
        self.write({"log.c": RETURNING_LOG, "pool.c": "\n" + POOL.replace("out of memory", "unstaged")})
        self.assertIn('14 |         log_failure("out of memory");', self.exitlint("check", "--staged", status=1).stdout)
        self.assertEqual(self.findings(), [])
        self.assertEqual(self.findings("--staged"), FOUND_AT_EXIT)

    def test_a_staged_header_rechecks_its_includers(self):
        log = '#include "log.h"\n' + RETURNING_LOG.replace("what);", "what);\n    leave();")
        self.project({**CLEAN, "log.c": log, "log.h": "static inline void leave(void)\n{\n}\n"})
        self.commit()
        self.assertEqual(self.findings(), [])
        self.stage({"log.h": "#include <stdlib.h>\nstatic inline void leave(void)\n{\n    exit(1);\n}\n"})
        self.assertEqual([found[:2] for found in self.findings("--staged")], [("exit-deadlock", "log.h")])

    def test_a_new_file_borrows_its_neighbours_flags(self):
        self.project({"pool.c": POOL}, ["-DLEAVE=exit"])
        self.commit()
        self.stage({"log.c": EXITING_LOG.replace("exit(", "LEAVE(")})
        self.assertEqual(len(self.findings("--staged", "--strict", status=1)), 1)

    def test_a_deleted_file_is_not_a_failed_unit(self):
        self.project({**CLEAN, "old.c": UNRELATED})
        self.commit()
        self.git("rm", "-q", "old.c")
        self.exitlint("check", "--staged", "--strict")
