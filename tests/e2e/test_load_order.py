"""The order in which a program and its libraries start and end. The cases cannot link a library."""
import json

from support import ProjectTest

JOURNAL = """
#include <cstdlib>
static struct Journal {
    volatile bool open;
    Journal() : open(true) {}
    ~Journal() { open = false; }
} journal;
void note() { if (!journal.open) std::abort(); }
"""
CLIENT = "void note();\nstatic struct Client { Client() { note(); } ~Client() { note(); } } client;\n"
FINALISER = "void note();\n__attribute__((destructor%s)) static void finish() { note(); }\n"
ENTRY = "void enter() {}\n"
MAIN = "void enter();\nint main() { enter(); }\n"
BOTH = ["init-order", "teardown-order"]


class LoadOrderTest(ProjectTest):
    def shown_and_unproven(self, program, library, flags=("-fPIC",), objects="CMakeFiles/lib.dir"):
        """The rules that report, as two sorted lists."""
        self.write({"main.cpp": program + MAIN, "lib.cpp": library + ENTRY})
        units = (("main.cpp", (), "CMakeFiles/app.dir"), ("lib.cpp", flags, objects))
        self.write({"build/compile_commands.json": json.dumps(
            [{"directory": str(self.root), "file": name,
              "arguments": ["c++", *extra, "-c", name, "-o", f"{folder}/{name}.o"]}
             for name, extra, folder in units]).encode()})
        done = self.exitlint("check", "--rule", "-all," + ",".join(BOTH), "--unproven", "--format", "json")
        findings = json.loads(done.stdout)["findings"]
        return tuple(sorted(f["rule"] for f in findings if (f["verdict"] == "unproven") == is_unproven)
                     for is_unproven in (False, True))

    def test_a_shared_object_starts_first_and_ends_last(self):
        self.assertEqual(self.shown_and_unproven(CLIENT, JOURNAL, objects="libx.so.p"), ([], []))

    def test_cmake_marks_a_shared_object_with_a_macro_of_its_name(self):
        flags = ("-fPIC", "-Dmy_lib_EXPORTS")
        self.assertEqual(self.shown_and_unproven(CLIENT, JOURNAL, flags, "CMakeFiles/my-lib.dir"), ([], []))
        self.assertEqual(self.shown_and_unproven(CLIENT, JOURNAL, flags, "CMakeFiles/other.dir"), ([], BOTH))

    def test_position_independent_code_is_most_likely_a_shared_object(self):
        self.assertEqual(self.shown_and_unproven(CLIENT, JOURNAL), ([], BOTH))

    def test_an_archive_is_in_no_order_with_the_program(self):
        self.assertEqual(self.shown_and_unproven(CLIENT, JOURNAL, flags=()), (BOTH, []))

    def test_an_archive_by_name_is_one_whatever_its_flags(self):
        self.assertEqual(self.shown_and_unproven(CLIENT, JOURNAL, objects="libx.a.p"), (BOTH, []))

    def test_a_library_outlasts_the_statics_of_the_program_that_links_it(self):
        self.assertEqual(self.shown_and_unproven(JOURNAL, CLIENT), (BOTH, []))

    def test_a_programs_finaliser_runs_before_its_libraries_end(self):
        self.assertEqual(self.shown_and_unproven(FINALISER % "", JOURNAL), ([], ["teardown-order"]))

    def test_a_linked_librarys_finaliser_runs_before_its_statics_end(self):
        self.assertEqual(self.shown_and_unproven("", JOURNAL + FINALISER % ""), ([], ["teardown-order"]))

    def test_a_finaliser_with_a_priority_runs_after_them(self):
        self.assertEqual(self.shown_and_unproven("", JOURNAL + FINALISER % "(200)"), (["teardown-order"], []))

    def test_a_librarys_finaliser_runs_after_the_programs_statics_end(self):
        self.assertEqual(self.shown_and_unproven(JOURNAL, FINALISER % ""), (["teardown-order"], []))
