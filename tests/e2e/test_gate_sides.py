"""The gate judges what will be committed, against the base as it was committed, and says what it could not."""
import os
import shutil

from gating import PROGRAM, SOURCES, GateTest, deadlock

INCLUDE = '#include "app.h"\n'


class Settings(GateTest):
    def setUp(self):
        super().setUp()
        self.adopt_baseline()
        self.save()

    def test_a_commit_that_breaks_one_is_refused_and_its_repair_passes(self):
        for name, text, cause in [(".exitlint.yml", "rules:\n  lock-leek: error\n", "lock-leek"),
                                  ("exitlint.baseline", "<<<<<<< HEAD\n=======\n>>>>>>> topic\n", "merge conflict")]:
            sound = (self.root / name).read_text()
            self.append(name, text)
            self.git("add", "-A")
            self.write({name: sound})
            self.assertIn(cause, self.try_commit(1))
            self.git("commit", "-q", "--no-verify", "-m", "Break")
            self.assert_gate(0)

    def test_a_commit_that_deletes_the_baseline_or_forgets_it_is_refused(self):
        self.git("rm", "-q", "--cached", "exitlint.baseline")
        self.assertIn("does not have the baseline", self.try_commit(1))
        self.git("reset", "-q")
        self.edit(".exitlint.yml", "exitlint.baseline", "accepted.txt")
        self.exitlint("baseline")
        self.git("add", ".exitlint.yml")
        self.assertIn("does not have the baseline", self.try_commit(1))
        self.assert_gate(0)
        self.append("accepted.txt", "nonsense\n")
        self.git("add", "-A")
        self.assertIn("accepted.txt:", self.try_commit(1))

    def test_an_unstaged_baseline_or_configuration_excuses_nothing(self):
        self.make_step_exit()
        self.git("add", "-A")
        self.exitlint("baseline")
        self.append(".exitlint.yml", "rules:\n  exit-deadlock: off\n")
        self.try_commit(1)
        self.git("add", "exitlint.baseline")
        self.try_commit(0)

    def test_an_untracked_baseline_that_an_option_names_is_used_with_a_warning(self):
        self.make_step_exit()
        self.git("add", "-A")
        self.exitlint("baseline", "--output", "mine.baseline")
        self.assertIn("is untracked", self.exitlint("check", "--staged", "--baseline", "mine.baseline").stdout)

    def test_an_untracked_configuration_excuses_nothing_unless_git_ignores_it(self):
        self.git("rm", "-q", ".exitlint.yml")
        self.save()
        self.make_step_exit()
        self.git("add", "-A")
        self.write({".exitlint.yml": "rules:\n  exit-deadlock: off\n"})
        self.assertIn("Left out, as untracked: .exitlint.yml.", self.try_commit(1))
        self.append(".git/info/exclude", ".exitlint.yml\n")
        self.try_commit(0)


class Sources(GateTest):
    def setUp(self):
        super().setUp()
        self.save()

    def stage_something_harmless(self):
        self.append("main.c", "extern int spare;\n")
        self.git("add", "main.c")

    def test_a_draft_is_left_out_until_it_is_staged(self):
        self.write({"draft.c": INCLUDE + deadlock("draft")})
        self.write_database([*SOURCES, "draft.c"])
        self.exitlint("check", "--changed-since", "HEAD", status=1)
        self.stage_something_harmless()
        self.assertIn("Left out, as untracked: draft.c.", self.try_commit(0))
        self.git("add", "--intent-to-add", "draft.c")
        self.stage_something_harmless()
        self.try_commit(0)
        self.assert_gate(1)

    def test_an_untracked_header_does_not_hide_a_tracked_one(self):
        self.write({"include/leave.h": "#define LEAVE(n) exit(n)\n"})
        self.write_database(SOURCES, [f"-I{self.root}/include"])
        self.save()
        self.write({"leave.h": "#define LEAVE(n) (void)(n)\n"})
        self.edit("step.c", "total += n;", '\n#include "leave.h"\nif (n > 3) LEAVE(1);')
        self.git("add", "step.c")
        self.exitlint("check")
        self.try_commit(1)

    def test_another_untracked_header_is_read_and_named(self):
        self.write({"config.h": "#define LIMIT 3\n"})
        self.append("app.h", '#include "config.h"\n')
        self.git("add", "app.h")
        self.assertIn("The sources read config.h, which is untracked.", self.try_commit(0))

    def test_an_edit_that_git_was_told_not_to_see_is_not_judged(self):
        self.git("update-index", "--assume-unchanged", "step.c")
        self.make_step_exit()
        self.edit("work.c", "step(n);", "step(n); step(n);")
        self.git("add", "work.c")
        self.assertIn("No findings.", self.try_commit(0))

    def test_one_that_the_compile_database_lacks_is_analysed_until_it_has_it(self):
        self.write({"extra.c": INCLUDE + "void leave(void);\n" + deadlock("extra").replace("exit(2)", "leave()")})
        self.append("step.c", "void leave(void) { total++; }\n")
        self.assertIn("given a neighbour's flags: extra.c.", self.assert_gate(0))
        shutil.rmtree(self.root / ".exitlint")
        self.edit("step.c", "total++;", "exit(2);")
        self.assertIn("extra locks", self.assert_gate(1))
        self.git("reset", "-q", "--hard")
        os.utime(self.root / "build/compile_commands.json", (2 ** 31 - 1,) * 2)
        self.edit("extra.c", "leave();", "exit(2);")
        self.assert_gate(1)

    def test_a_program_that_the_build_leaves_out_does_not_join_it_when_it_is_edited(self):
        self.write({"tool.c": INCLUDE + "int main(int count, char **words) { work(count); }\n"})
        self.save()
        os.utime(self.root / "build/compile_commands.json", (2 ** 31 - 1,) * 2)
        self.append("tool.c", "/* A comment. */\n")
        self.assertRegex(self.assert_gate(0), r"(?s)Analysed 3 units.*this build leaves out: tool\.c")

    def test_one_that_another_includes_is_no_unit(self):
        self.write({"parts/part.c": "total += n;\n"})
        self.edit("step.c", "total += n;", '\n#include "parts/part.c"\n')
        self.git("add", "-A")
        self.assertIn("Analysed 3 units.", self.exitlint("check", "--staged", "--strict").stdout)

    def test_the_base_has_the_files_that_the_change_deletes(self):
        self.write({"old/leave.h": "#define LEAVE exit\n", "old/extra.c": '#include "../app.h"\n#include "leave.h"\n'
                    + deadlock("extra").replace("exit(", "LEAVE(")})
        self.save()
        self.git("mv", "old", "new")
        self.write_database([*SOURCES, "new/extra.c"])
        self.assertIn("1 that the base has too", self.assert_gate(0))
        self.git("rm", "-q", "-r", "new")
        self.write_database(SOURCES)
        self.assertIn("The change fixed 1 finding", self.assert_gate(0))

    def test_the_base_finds_its_headers_though_the_flags_have_moved_with_them(self):
        self.make_step_exit()
        self.write({"inc/app.h": PROGRAM["app.h"]})
        (self.root / "app.h").unlink()
        self.save()
        self.git("mv", "inc", "include")
        self.write_database(SOURCES, [f"-I{self.root}/include"])
        self.assertIn("1 that the base has too", self.assert_gate(0))

    def test_a_base_that_does_not_parse_is_named(self):
        self.make_step_exit()
        self.edit("work.c", "app.h", "ap.h")
        self.save()
        self.edit("work.c", "ap.h", "app.h")
        self.assertIn("The base's work.c does not parse in full", self.assert_gate(1))


class History(GateTest):
    def range(self, start, end, status):
        env = {**self.env, "PRE_COMMIT": "1", "PRE_COMMIT_FROM_REF": start, "PRE_COMMIT_TO_REF": end}
        return self.exitlint("hook", "run", status=status, env=env)

    def branch(self, name, start, change):
        self.git("switch", "-q", "-c", name, start)
        change()
        self.save()

    def test_a_range_is_judged_whatever_is_checked_out(self):
        self.save()
        self.branch("good", "main", lambda: self.append("main.c", "int spare;\n"))
        self.branch("bad", "main", lambda: self.write({"more/extra.c": '#include "../app.h"\n' + deadlock("extra")}))
        self.range("main", "good", 0)
        self.git("switch", "-q", "good")
        self.assertIn("more/extra.c:7", self.range("main", "bad", 1).stdout)
        self.assertIn("no commit 'absent'", self.range("main", "absent", 2).stderr)

    def test_a_first_commit_has_no_base(self):
        self.make_step_exit()
        self.git("add", "-A")
        self.assertIn("This is the first commit", self.try_commit(1))
        for name, stream in [("github", "stdout"), ("gitlab", "stderr"), ("html", "stderr")]:
            done = self.exitlint("check", "--staged", "--format", name, status=1)
            self.assertIn("This is the first commit", getattr(done, stream))

    def test_the_first_sources_of_a_repository_are_new(self):
        self.git("commit", "-q", "--allow-empty", "-m", "Start")
        self.make_step_exit()
        self.assertNotIn("limited", self.assert_gate(1))

    def test_a_shallow_clone_says_what_it_compared_with(self):
        self.save()
        self.branch("topic", "main", self.make_step_exit)
        self.append("main.c", "int spare;\n")
        self.save()
        self.git("clone", "-q", "--depth", "1", "--no-single-branch", self.root.as_uri(), self.scratch / "clone")
        self.root = self.scratch / "clone"
        self.write_database(SOURCES)
        said = self.exitlint("check", "--changed-since", "origin/main", status=1).stdout
        self.assertIn("compared with origin/main itself", said)
        self.assertIn("shallow clone", self.exitlint("check", "--changed-since", "HEAD~1", status=2).stderr)

    def test_an_old_finding_does_not_block_when_the_base_runs_out_of_time(self):
        self.make_step_exit()
        self.save()
        self.edit("work.c", "step(n);", "step(n); /* slow */")
        self.git("add", "-A")
        self.exitlint("index")
        said = self.exitlint("check", "--staged", "--time-budget", "1e-9").stdout
        self.assertRegex(said, r"(?s)1 of the base's 3 units unchecked.*1 that could not be compared")


class WorkTrees(GateTest):
    def setUp(self):
        super().setUp()
        self.save()
        self.build = self.root / "build"

    def enter_linked(self, *install):
        self.exitlint("hook", "install", *install)
        self.git("worktree", "add", "-q", "-b", "topic", self.scratch / "topic")
        self.root = self.scratch / "topic"

    def test_its_own_sources_are_judged_with_the_main_ones_build(self):
        self.enter_linked("-p", self.build)
        self.make_step_exit()
        self.git("add", "-A")
        self.exitlint("check", "--changed-since", "main", "-p", self.build, status=1)
        self.assertIn("exit-deadlock", self.try_commit(1))

    def test_that_build_is_found_and_the_main_ones_edits_do_not_count(self):
        self.make_step_exit()
        self.git("add", "-A")
        self.enter_linked()
        self.append("main.c", "int spare;\n")
        self.assert_gate(0)
        self.make_step_exit()
        self.assert_gate(1)

    def test_the_hook_refuses_the_build_of_another_repository(self):
        self.root = self.scratch / "other"
        self.write(PROGRAM)
        self.git("init", "-q")
        self.git("add", "-A")
        self.assertIn("not in this repository", self.exitlint("hook", "run", "-p", self.build, status=2).stderr)


class Submodules(GateTest):
    def setUp(self):
        super().setUp()
        project, self.root = self.root, self.scratch / "library"
        self.write({"step.c": (project / "step.c").read_text()})
        (project / "step.c").unlink()
        self.git("init", "-q", "-b", "main")
        self.save()
        self.make_step_exit()
        self.save()
        self.root = project
        self.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", self.scratch / "library", "library")
        self.check_out("main~1")
        self.write_database(["main.c", "work.c", "library/step.c"], [f"-I{self.root}"])
        self.save()

    def check_out(self, commit):
        self.git("-C", "library", "checkout", "-q", commit)

    def test_a_bump_is_refused_whatever_git_is_told_to_show(self):
        self.check_out("main")
        self.assert_gate(1)
        self.git("config", "diff.ignoreSubmodules", "all")
        self.git("config", "-f", ".gitmodules", "submodule.library.ignore", "all")
        self.assert_gate(1)

    def test_the_staged_commit_is_judged_and_not_the_folder(self):
        self.check_out("main")
        self.append("main.c", "int spare;\n")
        self.git("add", "main.c")
        self.try_commit(0)
        self.git("add", "library")
        self.check_out("main~1")
        self.assertIn("exit-deadlock", self.try_commit(1))

    def test_it_may_be_moved(self):
        self.check_out("main")
        self.save()
        self.git("mv", "library", "vendor")
        self.write_database(["main.c", "work.c", "vendor/step.c"], [f"-I{self.root}"])
        self.assertIn("1 that the base has too", self.assert_gate(0))

    def test_a_commit_that_it_lacks_is_refused_or_as_the_base_is_named(self):
        self.git("update-index", "--cacheinfo", f"160000,{'1' * 40},library")
        self.assertIn("git submodule update", self.try_commit(1))
        self.git("commit", "-q", "--no-verify", "-m", "Lose")
        self.git("add", "library")
        self.assertIn("its change was not checked", self.exitlint("check", "--staged").stdout)
        self.assertIn("could not be compared", self.exitlint("check", "--staged", "--strict", status=2).stderr)
