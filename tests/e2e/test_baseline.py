"""What an entry of a baseline excuses."""
import json
import shutil

from gating import SOURCES, GateTest, deadlock

BUFFER = """\
#include <cstdlib>
struct DeviceError {};
struct LogError {};
int release();
int write_log();

void free_device() { if (release()) throw DeviceError(); }
void log_release() { if (write_log()) throw LogError(); }
"""
DESTRUCTOR = "struct Buffer { ~Buffer(); };\nBuffer::~Buffer()\n{\n    free_device();\n}\nint main() { Buffer b; }\n"
THROWERS = {
    "destructor": DESTRUCTOR,
    "exit handler": "void stop()\n{\n    free_device();\n}\nint main() { std::atexit(stop); }\n",
    "C function": 'extern "C" void api()\n{\n    free_device();\n}\nint main() { api(); }\n',
    "initialiser": "static int start()\n{\n    free_device();\n    return 1;\n}\nint ready = start();\nint main() {}\n",
}
STORE = """\
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void put(int n)
{
    pthread_mutex_lock(&mutex);
    if (n > 3) exit(1);
    pthread_mutex_unlock(&mutex);
}
//
static void stop() { pthread_mutex_lock(&mutex); pthread_mutex_unlock(&mutex); }
int main(int argc, char **argv) { atexit(stop); put(argc); }
"""
OVERLOAD = """
void put(const char *text)
{
    pthread_mutex_lock(&mutex);
    if (!text) text = "";
    pthread_mutex_unlock(&mutex);
}
"""


class EntryTest(GateTest):
    def outcome(self, status):
        """The line and the excess of each finding that is not excused, and how many entries are fixed."""
        report = self.report("--fail-level", "warning", status=status)
        return ([(finding["location"]["line"], finding["beyond_baseline"])
                 for finding in report["findings"] if not finding["in_baseline"]], report["summary"]["fixed"])

    def adopt_again(self):
        self.write({".exitlint.yml": "", "exitlint.baseline": ""})
        self.adopt_baseline()


class Exceptions(EntryTest):
    def test_a_second_type_in_a_destructor_is_refused(self):
        self.project({"buffer.cpp": BUFFER + DESTRUCTOR})
        self.adopt_baseline()
        self.save()
        self.edit("buffer.cpp", "    free_device();", "    log_release();")
        self.assertEqual(self.outcome(1), ([(12, None)], 1))
        self.edit("buffer.cpp", "    log_release();", "    free_device();\n    log_release();")
        text = self.exitlint("check", status=1).stdout
        self.assertIn("also throws: LogError", text)
        self.assertIn("buffer.cpp:13:5: error", text)
        self.assertIn("baseline: LogError was not accepted", text)
        self.assert_gate(1)

    def test_a_second_type_from_the_same_call_is_not_excused_in_any_rule(self):
        for name, code in THROWERS.items():
            with self.subTest(name):
                self.project({"buffer.cpp": BUFFER + code})
                self.adopt_again()
                self.edit("buffer.cpp", "DeviceError(); }", "DeviceError(); if (write_log()) throw LogError(); }")
                findings, fixed = self.outcome(1)
                self.assertEqual(([excess for _, excess in findings], fixed), (["LogError was not accepted"], 0))

    def test_a_type_that_is_caught_or_ruled_out_does_not_count(self):
        for name, code in THROWERS.items():
            with self.subTest(name):
                self.project({"buffer.cpp": BUFFER + "void check(int bad) { if (bad) throw 1; }\n" + code})
                self.adopt_again()
                self.edit("buffer.cpp", "    free_device();",
                          "    free_device();\n    check(0);\n    try { log_release(); } catch (LogError &) {}")
                self.assertEqual(self.outcome(0), ([], 0))

    def test_fewer_types_are_excused_though_the_fingerprint_changes(self):
        self.project({"buffer.cpp": BUFFER + DESTRUCTOR.replace("free_device();", "free_device();\n log_release();")})
        self.adopt_baseline()
        before, = self.report()["findings"]
        self.assertEqual(before["exceptions"], ["DeviceError", "LogError"])
        self.edit("buffer.cpp", "    free_device();", "")
        after, = self.report(status=0)["findings"]
        self.assertNotEqual(after["fingerprint"], before["fingerprint"])


class Overloads(EntryTest):
    def test_another_overload_is_refused(self):
        self.project({"store.cpp": STORE.replace("//\n", OVERLOAD)})
        self.adopt_baseline()
        self.edit("store.cpp", "exit(1);", "n = 3;")
        self.save()
        self.edit("store.cpp", 'text = "";', "exit(2);")
        self.assertEqual(self.outcome(1), ([(16, None)], 1))
        self.assert_gate(1)

    def test_so_is_one_that_is_new_or_is_the_last_one_left(self):
        faulty = OVERLOAD.replace('text = "";', "exit(2);")
        self.project({"store.cpp": STORE})
        self.adopt_baseline()
        self.write({"store.cpp": STORE.replace("exit(1);", "n = 3;").replace("//\n", faulty)})
        self.exitlint("check", status=1)
        self.write({"store.cpp": STORE.replace("//\n", OVERLOAD)})
        self.exitlint("baseline")
        self.write({"store.cpp": STORE[:STORE.index("void put")] + faulty
                    + STORE[STORE.index("//\n"):].replace("put(argc)", "put(argv[1])")})
        self.exitlint("check", status=1)

    def test_a_function_whose_parameters_change_keeps_its_entry(self):
        for others in ("", OVERLOAD):
            with self.subTest(others):
                self.project({"store.cpp": STORE.replace("//\n", others)})
                self.adopt_again()
                self.edit("store.cpp", "put(int n)", "put(int n, bool force = false)")
                self.assertEqual(self.outcome(0), ([], 0))

    def test_an_overload_beside_it_keeps_the_entry(self):
        self.project({"store.cpp": STORE})
        self.adopt_baseline()
        self.edit("store.cpp", "//\n", OVERLOAD)
        self.assertEqual(self.outcome(0), ([], 0))

    def test_a_signature_has_no_name_of_a_parameter_and_no_place(self):
        body = "{ pthread_mutex_lock(&mutex); if (rand()) exit(1); pthread_mutex_unlock(&mutex); }\n"
        self.project({"store.cpp": STORE.replace("//\n", f"""\
            typedef struct {{ int n; }} Named;
            struct {{ int n; }} unnamed;
            template <class F> void each(F visit) {body}
            struct Box {{ void get(const Named &name) const & {body} }};
            static void take(decltype(unnamed) *it) {body}
            extern "C" void plain(int n) {body}
            void use() {{ each([] {{}}); each(1); Box().get({{}}); take(&unnamed); }}
            """).replace("put(argc);", "put(argc); use();")})
        findings = self.report("--unproven")["findings"]
        self.assertEqual({finding["function"]: finding["signature"] for finding in findings},
                         {"put": "(int)", "each": "(type-parameter-0-0)", "Box::get": "(const Named &) const &",
                          "take": "((unnamed struct) *)", "plain": None})


class Places(EntryTest):
    def setUp(self):
        super().setUp()
        self.make_step_exit()
        self.adopt_baseline()
        self.save()

    def test_a_second_exit_is_refused_at_its_own_line(self):
        self.edit("work.c", "    step(n);", "    step(n);\n    if (n == 2) exit(9);")
        self.assertEqual(self.outcome(1), ([(7, "it has 2 places, and 1 was accepted; this place is new")], 0))
        self.assert_gate(1)

    def test_the_headline_moves_to_the_new_place(self):
        self.edit("work.c", "    step(n);", "    step(n); // as before\n    step(n + 1);")
        finding, = self.report(status=1)["findings"]
        self.assertEqual([place["location"]["line"] for place in (finding, *finding["other_places"])], [7, 6])

    def test_comments_and_arguments_keep_the_entry(self):
        self.edit("work.c", "    step(n);", "    /* go */\n    step(\n        n + 1); // on")
        self.assertEqual(self.outcome(0), ([], 0))

    def test_fewer_places_are_excused(self):
        self.edit("work.c", "    step(n);", "    if (n == 2) exit(9);\n    step(n);")
        self.exitlint("baseline")
        self.git("checkout", "work.c")
        self.assertEqual(self.outcome(0), ([], 0))


class Verdicts(EntryTest):
    def test_a_stronger_verdict_is_not_excused_but_a_weaker_one_is(self):
        self.edit("step.c", "total += n;", "if (total > 3) exit(1); total += n;")
        self.edit("main.c", "    work(argc);", "    while (argc--) work(argc);")
        self.adopt_baseline()
        self.edit("step.c", "total > 3", "!malloc(1)")
        self.assertEqual(self.outcome(1), ([(6, "it is supported, and was accepted as plausible")], 0))
        self.exitlint("baseline")
        self.edit("step.c", "!malloc(1)", "total > 3")
        self.assertEqual(self.outcome(0), ([], 0))

    def test_a_level_that_the_configuration_raises_is_excused(self):
        self.project({"buffer.cpp": BUFFER + THROWERS["C function"]})
        self.adopt_baseline()
        self.append(".exitlint.yml", "rules:\n  throwing-c-api: error\n")
        self.exitlint("check")
        self.exitlint("check", "--no-baseline", status=1)


class Renames(EntryTest):
    def setUp(self):
        super().setUp()
        self.make_step_exit()
        self.adopt_baseline()
        self.save()

    def rename(self, old, new):
        (self.root / new).parent.mkdir(exist_ok=True)
        self.git("mv", old, new)
        self.write_database(["main.c", new, "step.c"], [f"-I{self.root}"])

    def test_the_entry_follows_but_excuses_nothing_more(self):
        self.rename("work.c", "worker.c")
        self.assert_gate(0)
        self.assertEqual(self.outcome(0), ([], 0))
        self.append("worker.c", deadlock("second"))
        self.assertEqual(self.outcome(1), ([(14, None)], 0))

    def test_in_a_shallow_clone_after_two_renames_and_an_edit(self):
        self.rename("work.c", "worker.c")
        self.save()
        self.rename("worker.c", "new place/labour.c")
        self.edit("new place/labour.c", "step(n);", "step(n + 1);")
        self.save()
        self.git("clone", "-q", "--depth", "1", self.root.as_uri(), self.scratch / "clone")
        self.root = self.scratch / "clone"
        self.write_database(["main.c", "new place/labour.c", "step.c"], [f"-I{self.root}"])
        self.assertEqual(self.outcome(0), ([], 0))

    def test_a_copy_is_not_excused(self):
        self.write({"extra.c": '#include "app.h"\n' + deadlock("extra").replace("void", "static void")
                    + "__attribute__((constructor)) static void start(void) { extra(rand()); }\n"})
        self.write_database([*SOURCES, "extra.c"])
        self.exitlint("baseline")
        for name in ("one.c", "two.c"):
            shutil.copy(self.root / "extra.c", self.root / name)
        self.write_database([*SOURCES, "extra.c", "one.c"])
        self.assertEqual(self.outcome(1), ([(10, None)], 0))
        (self.root / "extra.c").unlink()
        self.write_database([*SOURCES, "one.c", "two.c"])
        self.assertEqual(self.outcome(1), ([(10, None)], 0))

    def test_it_follows_when_another_file_takes_the_old_name(self):
        self.rename("work.c", "worker.c")
        self.write({"work.c": "int idle;\n"})
        self.assertEqual(self.outcome(0), ([], 0))

    def test_a_report_applies_it_too(self):
        self.rename("work.c", "worker.c")
        self.exitlint("check", "--no-baseline", status=1)
        self.assertEqual(json.loads(self.exitlint("report", "--format", "json").stdout)["summary"]["in_baseline"], 1)
