"""The hook, --staged and --changed-since fail when a change brings a finding, or makes one worse, and only then."""
import json

from gating import PROGRAM, SOURCES, GateTest, deadlock

BUFFER = """\
struct DeviceError {};
struct LogError {};
int release();
int write_log();

void clean_up()
{
    if (release())
        throw DeviceError();
}

struct Buffer {
    ~Buffer();
};

Buffer::~Buffer()
{
    clean_up();
}

int main() { Buffer buffer; }
"""
RECURSIVE = """\
#include "app.h"

void setup(void)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&mutex, &attributes);
}
"""


class Causes(GateTest):
    """None of these edits a function on the finding's path."""

    def test_a_macro_that_now_exits(self):
        self.append("app.h", "#define REQUIRE(ok) do { if (!(ok)) total = -1; } while (0)\n")
        self.edit("step.c", "total += n;", "REQUIRE(n < 3);")
        self.save()
        self.edit("app.h", "total = -1;", "exit(1);")
        self.assertRegex(self.assert_gate(1), r"work\.c:6:.*\[exit-deadlock\]")

    def test_a_mutex_that_is_no_longer_recursive(self):
        self.make_step_exit()
        self.write({"setup.c": RECURSIVE})
        self.edit("main.c", " = PTHREAD_MUTEX_INITIALIZER;", ";\nvoid setup(void);")
        self.edit("main.c", "atexit(flush);", "setup(); atexit(flush);")
        self.write_database([*SOURCES, "setup.c"])
        self.save()
        self.edit("setup.c", "PTHREAD_MUTEX_RECURSIVE", "PTHREAD_MUTEX_NORMAL")
        self.assert_gate(1)

    def test_an_included_text_file_with_or_without_a_database(self):
        self.write({"cases.txt": "case 1: total++; break;\n"})
        self.edit("step.c", "    total += n;", '    switch (n) {\n#include "cases.txt"\n    }')
        self.save()
        self.append("cases.txt", "case 2: exit(1);\n")
        self.git("add", "-A")
        self.assertIn("exit-deadlock", self.try_commit(1))
        self.assert_gate(1)

    def test_a_file_that_only_the_database_knows_to_be_read(self):
        self.write({"table.md": "\n"})
        self.write_database(SOURCES, ["-include", str(self.root / "table.md")])
        self.edit("step.c", "total += n;", "\n#ifdef STRICT\nif (n > 3) exit(1);\n#endif\n")
        self.save()
        self.exitlint("check")
        self.append("table.md", "#define STRICT\n")
        self.git("add", "-A")
        self.assertIn("exit-deadlock", self.try_commit(1))

    def test_a_document_or_a_script_passes_with_no_analysis(self):
        self.save()
        self.write({"README.md": "Pool\n", "tools/plot.py": "print()\n"})
        self.git("add", "-A")
        self.try_commit(0)
        self.assertFalse((self.root / ".exitlint").exists())

    def test_a_model_a_level_or_a_line_less_in_the_baseline(self):
        self.append("app.h", "void vendor_compile(int n);\n")
        self.edit("step.c", "total += n;", "vendor_compile(n);")
        self.append("work.c", deadlock("old"))
        self.adopt_baseline()
        self.save()
        self.append(".exitlint.yml", "models:\n  - match: vendor_compile\n    exits: exit\n")
        self.assert_gate(1)
        self.git("reset", "-q", "--hard")
        self.edit("exitlint.baseline", "\nexit-deadlock", "\n# exit-deadlock")
        self.assertIn("the baseline accepted it before the change", self.assert_gate(1))

    def test_a_suppression_that_is_taken_away(self):
        self.make_step_exit()
        self.edit("work.c", "step(n);", "step(n); // exitlint-ignore exit-deadlock: known")
        self.save()
        self.edit("work.c", "exitlint-ignore exit-deadlock: ", "")
        self.assert_gate(1)


class Flags(GateTest):
    def setUp(self):
        super().setUp()
        self.edit("step.c", "total += n;", "\n#ifdef STRICT\nif (n > 3) exit(1);\n#endif\n")
        self.write({"CMakeLists.txt": "project(app C)\n"})

    def configure_with_flag(self):
        self.append("CMakeLists.txt", "add_compile_definitions(STRICT)\n")
        self.write_database(SOURCES, ["-DSTRICT"])

    def test_in_the_configuration(self):
        self.save()
        self.write({".exitlint.yml": "flags:\n  add: [-DSTRICT]\n"})
        self.assert_gate(1)

    def test_in_a_committed_compile_database(self):
        (self.root / "build/compile_commands.json").unlink()
        self.write({"compile_flags.txt": "-DLAX\n"})
        self.save()
        self.write({"compile_flags.txt": "-DSTRICT\n"})
        self.assert_gate(1)
        self.write({"compile_flags.txt": "-DLAX\n"})
        self.try_commit(1)

    def test_in_a_build_file_when_the_hook_saw_the_base(self):
        self.git("add", "-A")
        self.try_commit(0)
        self.write({"plot.py": "print()\n"})
        self.save()
        self.configure_with_flag()
        self.exitlint("check", status=1)
        self.assert_gate(1)
        self.save()
        self.append("CMakeLists.txt", "# A comment.\n")
        self.assert_gate(0)

    def test_in_a_build_file_when_a_check_saw_the_base(self):
        self.save()
        self.exitlint("check")
        self.configure_with_flag()
        self.assert_gate(1)

    def test_in_a_build_file_on_each_push_to_a_pull_request(self):
        self.save()
        self.exitlint("check")
        for _ in range(2):
            self.configure_with_flag()
            self.save()
            self.exitlint("check", status=1)
            self.exitlint("check", "--changed-since", self.first_commit(), status=1)

    def first_commit(self):
        return self.git("rev-list", "--max-parents=0", "HEAD").stdout.strip()

    def test_with_no_record_of_the_bases_build_it_says_what_was_not_checked(self):
        self.save()
        self.configure_with_flag()
        self.assertIn("a flag that it changes was not checked", self.assert_gate(0))

    def test_another_build_of_the_same_commit_is_not_put_down_to_the_change(self):
        self.git("add", "-A")
        self.try_commit(0)
        self.write_database(SOURCES, ["-DSTRICT"])
        self.append("main.c", "int spare;\n")
        self.assertIn("1 that the base has too", self.assert_gate(0))


class OldFindings(GateTest):
    def setUp(self):
        super().setUp()
        self.make_step_exit()
        self.save()

    def test_edits_to_its_line_pass(self):
        for old, new in [("step(n);", "step(n); /* may take a while */"), ("    step(n);", "  step( n );"),
                         ("step( n );", "if (n)\n        step(\n            n + 1);")]:
            self.edit("work.c", old, new)
            self.assertIn("1 that the base has too", self.assert_gate(0))

    def test_new_names_for_its_function_lock_callee_and_file_pass(self):
        for old, new in [("work(", "labour("), ("&mutex", "&guard"), ("step(", "advance(")]:
            for name in PROGRAM:
                text = (self.root / name).read_text().replace(old, new)
                self.write({name: text.replace("_t mutex", "_t guard") if old == "&mutex" else text})
            self.assertIn("1 that the base has too", self.assert_gate(0))
        self.git("mv", "work.c", "lábour.c")
        self.assertIn("1 that the base has too", self.assert_gate(0))

    def test_its_function_may_move_to_another_file(self):
        self.append("step.c", PROGRAM["work.c"].partition("\n")[2])
        self.write({"work.c": "int idle;\n"})
        self.assertIn("1 that the base has too", self.assert_gate(0))

    def test_its_function_may_be_renamed_together_with_its_callee_or_as_it_moves(self):
        for name in PROGRAM:
            text = (self.root / name).read_text()
            self.write({name: text.replace("work(", "app_work(").replace("step(", "app_step(")})
        self.assertIn("1 that the base has too", self.assert_gate(0))
        self.append("step.c", (self.root / "work.c").read_text().partition("\n")[2].replace("app_work(", "job("))
        self.write({"work.c": "int idle;\n"})
        self.edit("main.c", "app_work(", "void job(int); job(")
        self.assertIn("1 that the base has too", self.assert_gate(0))

    def test_its_call_may_move_down_and_be_edited(self):
        self.edit("work.c", "step(n);", "step(n);\n total++;\n total *= 3;\n total -= 2;")
        self.save()
        self.edit("work.c", "step(n);\n", "")
        self.edit("work.c", "total -= 2;", "total -= 2;\n step(n + 1); /* last */")
        self.assert_gate(0)

    def test_another_function_in_its_place_is_new(self):
        self.edit("work.c", "void work(", "void parse(")
        self.edit("work.c", "step(n);", "if (!malloc(n)) exit(9);")
        self.edit("main.c", "work(argc)", "void parse(int); parse(argc)")
        self.assertIn("The change fixed 1 finding", self.assert_gate(1))

    def test_another_lock_in_its_place_is_new(self):
        self.append("app.h", "extern pthread_mutex_t other;\n")
        self.edit("main.c", "int total;", "int total;\npthread_mutex_t other = PTHREAD_MUTEX_INITIALIZER;")
        self.edit("main.c", "total = 0;", "pthread_mutex_lock(&other);\n    pthread_mutex_unlock(&other);")
        self.save()
        self.edit("work.c", "&mutex", "&other")
        self.assertIn("'other' is held", self.assert_gate(1))

    def test_a_copy_is_new_though_the_original_is_fixed(self):
        self.append("step.c", PROGRAM["work.c"].partition("\n")[2].replace("work(", "job("))
        self.edit("work.c", "step(n);", "total += n;")
        self.assert_gate(1)

    def test_a_new_one_beside_it_is_refused_and_shown_alone(self):
        self.append("work.c", deadlock("second"))
        said = self.assert_gate(1)
        self.assertIn("second locks", said)
        self.assertNotIn("work locks", said)

    def test_a_new_place_is_refused_even_in_place_of_the_old(self):
        self.edit("work.c", "    pthread_mutex_unlock", "    if (n == 2) exit(9);\n    pthread_mutex_unlock")
        self.assertIn("the change adds the place work.c:7", self.assert_gate(1))
        self.write({"step.c": PROGRAM["step.c"]})
        self.assert_gate(1)

    def test_a_higher_level_is_refused_and_a_lower_one_is_not(self):
        self.write({".exitlint.yml": "rules:\n  exit-deadlock: warning\n"})
        self.assert_gate(0)
        self.edit(".exitlint.yml", "warning", "error")
        self.assertIn("it was a warning before the change", self.assert_gate(1))

    def test_a_new_exception_type_is_refused(self):
        self.project({"buffer.cpp": BUFFER})
        self.save()
        self.edit("buffer.cpp", "DeviceError();\n", "DeviceError();\n    if (write_log())\n        throw LogError();\n")
        self.assertIn("the change adds the exception LogError", self.assert_gate(1))

    def test_one_exception_type_less_passes(self):
        both = BUFFER.replace("DeviceError();\n", "DeviceError();\n    if (write_log())\n        throw LogError();\n")
        for kept, gone in [("DeviceError", "LogError"), ("LogError", "DeviceError")]:
            self.project({"buffer.cpp": both})
            self.save()
            self.edit("buffer.cpp", f"throw {gone}();", "return;")
            self.assertIn("1 that the base has too", self.assert_gate(0), kept)

    def test_the_summary_says_what_was_fixed_but_not_what_was_silenced(self):
        self.edit("work.c", "step(n);", "step(n); // exitlint-ignore exit-deadlock: known")
        self.assertEqual(self.report("--changed-since", "HEAD")["summary"]["change"]["fixed"], [])
        self.write({"work.c": PROGRAM["work.c"], "step.c": '#include "absent.h"\n'})
        self.assertEqual(self.report("--changed-since", "HEAD")["summary"]["change"]["fixed"], [])
        self.write(PROGRAM)
        summary = self.report("--changed-since", "HEAD")["summary"]
        self.assertEqual([(fixed["rule"], fixed["function"]) for fixed in summary["change"]["fixed"]],
                         [("exit-deadlock", "work")])
        self.assertRegex(self.assert_gate(0), r"The change fixed 1 finding:\n  work\.c:6: 'mutex' is held")

    def test_the_next_commit_reuses_its_findings_as_the_base(self):
        self.append("main.c", "int spare;\n")
        self.assert_gate(0)
        self.append("step.c", "int other;\n")
        self.git("add", "-A")
        for parsed in (1, 0):
            said = self.exitlint("check", "--staged", "--timings").stderr
            self.assertIn("reuse the base's findings", said)
            self.assertIn(f"Units: 3, parsed {parsed},", said)

    def test_a_header_outside_git_that_changes_is_not_put_down_to_the_commit(self):
        self.write({"build/config.h": "#define LEAVE(n) (void)(n)\n"})
        self.append("app.h", '#include "build/config.h"\n')
        self.edit("step.c", "exit(1)", "LEAVE(1)")
        self.assert_gate(0)
        self.write({"build/config.h": "#define LEAVE(n) exit(n)\n"})
        self.append("main.c", "int spare;\n")
        self.assertIn("1 that the base has too", self.assert_gate(0))


class Report(GateTest):
    def is_honest(self, words):
        done = self.exitlint("report", "--format", "json", status=None)
        self.assertIn(words, done.stderr)
        self.assertFalse(json.loads(done.stdout)["summary"]["complete"])

    def test_it_names_a_source_or_a_setting_that_has_changed(self):
        for change, name in [(self.make_step_exit, "step.c"), (lambda: self.append("app.h", "int x;\n"), "app.h"),
                             (lambda: self.write({".exitlint.yml": "version: 1\n"}), ".exitlint.yml"),
                             (lambda: self.write_database(SOURCES, ["-DX"]), "compile_commands.json")]:
            self.exitlint("check", status=None)
            self.assertEqual(self.exitlint("report", status=None).stderr, "")
            change()
            self.is_honest(f"{name} is not as it was")
            self.exitlint("index")
            self.is_honest(f"{name} is not as it was")

    def test_it_says_when_rules_were_left_out(self):
        self.exitlint("check", "--rule", "-all,lock-leak")
        self.is_honest("left rules out (exit-deadlock, ")
        self.write({".exitlint.yml": "rules:\n  lock-leak: off\n"})
        self.exitlint("check")
        self.assertEqual(self.exitlint("report").stderr, "")

    def test_it_says_when_the_hook_judged_other_text(self):
        self.save()
        self.make_step_exit()
        self.append("main.c", "int spare;\n")
        self.git("add", "main.c")
        self.try_commit(0)
        self.is_honest("step.c is not as it was")

    def test_it_compares_with_a_base_and_keeps_the_stored_results(self):
        self.append("work.c", deadlock("old"))
        self.save()
        self.make_step_exit()
        whole = self.exitlint("check", status=1).stdout
        said = self.exitlint("report", "--changed-since", "HEAD", status=1).stdout
        self.assertRegex(said, r"(?s)1 error\..*1 that the base has too")
        self.assertEqual(self.exitlint("report", status=1).stdout, whole)
        (self.root / "build/compile_commands.json").unlink()
        said = self.exitlint("report", "--changed-since", "HEAD", status=1).stdout
        self.assertRegex(said, r"(?s)1 error\..*for want of a compile database.*1 that could not be compared")
