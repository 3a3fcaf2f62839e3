"""Several programs, builds and configurations in one compile database."""
import json
import re

from indexing import DEADLOCK_FINDINGS, IndexTest
from support import EXITING_LOG, POOL, RETURNING_LOG, ProjectTest

SHARED = """#include <pthread.h>
#include <stdlib.h>
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
void status(void) { pthread_mutex_lock(&lock); pthread_mutex_unlock(&lock); }
void serve(int port) { pthread_mutex_lock(&lock); if (!port) exit(1); pthread_mutex_unlock(&lock); }
"""
PROGRAM = """#include <stdlib.h>
void status(void);
void serve(int port);
int main(int count, char **words) {{ {} return 0; }}
"""
TOOL_WITH_A_JOB = """#include <pthread.h>
#include <stdlib.h>
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
struct Job {{ virtual void run() = 0; }};
struct Main : Job {{ void run() override {{ {} }} }};
static void stop() {{ pthread_mutex_lock(&lock); pthread_mutex_unlock(&lock); }}
static void work(Job *job) {{ pthread_mutex_lock(&lock); job->run(); pthread_mutex_unlock(&lock); }}
int main() {{ atexit(stop); work(new Main); }}
"""
LIBRARY = POOL.replace("int main(", "int start(")
ENTRY = "int start(int, char **);\nint main(int count, char **words) { return start(count, words); }\n"
SWITCHED_LOG = RETURNING_LOG.replace("what);\n", "what);\n#ifdef FATAL\n    exit(FATAL);\n#endif\n")
LOCK_UNLESS_FATAL = "#include <pthread.h>\nstatic pthread_mutex_t mutex;\n" + "".join(
    f"void {name}(void) {{\n#if !FATAL || ALWAYS\npthread_mutex_{name}(&mutex);\n#endif\n}}\n"
    for name in ("lock", "unlock"))
WRAPPED = re.sub(r"pthread_mutex_(\w+)\(&pool_lock\)", r"\1()", LIBRARY).replace(
    "static void *pool;", "static void *pool; void lock(void), unlock(void);")
SHIM = """#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
int __real_pthread_mutex_lock(pthread_mutex_t *), __real_pthread_mutex_unlock(pthread_mutex_t *);
static int pass(const char *name, void *lock) {{
    int (*next)(void *) = dlsym(RTLD_NEXT, name);
    return next ? next(lock) : -1;
}}
int pthread_mutex_lock(pthread_mutex_t *lock) {{ return {}; }}
int pthread_mutex_unlock(pthread_mutex_t *lock) {{ return {}; }}
"""
STUBS = SHIM.format(0, 0)
GNU = "-D_GNU_SOURCE"
MAKE_RECURSIVE = ("pthread_mutexattr_t kind; pthread_mutexattr_init(&kind); "
                  "pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_RECURSIVE); pthread_mutex_init(&pool_lock, &kind); ")


def cmake(target, *sources, flags="", folder=""):
    return [f"cc {flags} -o {folder}CMakeFiles/{target}.dir/{source}.o -c {source}" for source in sources]


def plain(*sources, flags=""):
    return [f"cc {flags} -c {source}" for source in sources]


def registering(condition):
    return LIBRARY.replace("    atexit(pool_close);", f"#{condition}\natexit(pool_close);\n#endif")


def folder_for(flags):
    return re.sub(r"\W", "", flags) + "/"


class Programs(ProjectTest):
    """The compile database names no targets."""

    def check(self, client):
        self.write({"shared.c": SHARED, "server.c": PROGRAM.format("serve(count - 1);"),
                    "client.c": PROGRAM.format(client)})
        return self.findings("shared.c", "server.c", "client.c", "--")

    def test_a_handler_does_not_pair_with_shared_code_that_its_program_never_uses(self):
        self.assertEqual(self.check("atexit(status);"), [])

    def test_a_handler_pairs_with_shared_code_that_its_program_uses(self):
        self.assertEqual(self.check("atexit(status); serve(count);"), [("exit-deadlock", "shared.c", 5)])

    def test_an_argument_comes_from_outside_only_while_the_function_has_no_caller(self):
        caller = "int port;\nvoid set(int number) { port = number; }\nvoid run(void) { serve(port); }\n"
        for more, kind, level in [("", "outside", "error"), (caller, "invariant", "warning")]:
            self.project({"shared.c": SHARED + more, "main.c": PROGRAM.format("atexit(status);")})
            found = json.loads(self.exitlint("check", "--format", "json", status=None).stdout)["findings"]
            self.assertEqual([(finding["trigger"]["kind"], finding["level"]) for finding in found], [(kind, level)])

    def test_each_program_calls_its_own_class_of_a_name(self):
        names = [f"tool{i}.cpp" for i in range(4)]
        for guilty in names:
            with self.subTest(guilty):
                self.write({name: TOOL_WITH_A_JOB.format("exit(1);" if name == guilty else "") for name in names})
                self.assertEqual(self.findings(*names, "--"), [("exit-deadlock", guilty, 7)])


class Targets(IndexTest):
    def assert_found_with_either(self, *commands):
        for guilty, innocent in (("a.c", "far/b.c"), ("far/b.c", "a.c")):
            with self.subTest(guilty):
                self.write({"pool.c": LIBRARY, guilty: EXITING_LOG + ENTRY, innocent: RETURNING_LOG + ENTRY})
                self.write_lines(*commands)
                self.assertEqual(self.findings(), DEADLOCK_FINDINGS)

    def test_a_source_in_two_targets_is_in_both_programs(self):
        self.assert_found_with_either(*cmake("a", "a.c", "pool.c"), *cmake("b", "far/b.c", "pool.c"))

    def test_a_library_calls_the_definition_of_each_program(self):
        self.assert_found_with_either(*cmake("a", "a.c"), *cmake("b", "far/b.c"), *cmake("pool", "pool.c"))

    def test_so_does_an_object_that_two_mains_pull_in(self):
        self.assert_found_with_either(*plain("a.c", "far/b.c", "pool.c"))

    def test_however_many_programs_there_are(self):
        names = [f"tool{i}.c" for i in range(12)]
        self.write_lines(*cmake("pool", "pool.c"), *(cmake(name, name)[0] for name in names))
        for guilty in names:
            self.write({name: (EXITING_LOG if name == guilty else RETURNING_LOG) + ENTRY for name in names})
            self.write({"pool.c": LIBRARY})
            self.assertEqual(self.findings(), DEADLOCK_FINDINGS, guilty)

    def test_one_programs_exit_does_not_meet_the_handler_of_another(self):
        pool = LIBRARY.replace("atexit(pool_close);", "").replace("static void pool_close", "void pool_close")
        careful = "void pool_close(void);\n" + ENTRY.replace("{", "{ atexit(pool_close);")
        self.write({"pool.c": pool, "a.c": EXITING_LOG + ENTRY, "b.c": RETURNING_LOG + careful})
        self.write_lines(*cmake("a", "a.c", "pool.c"), *cmake("b", "b.c", "pool.c"))
        self.assertNotIn(DEADLOCK_FINDINGS[0], self.findings())

    def test_the_same_command_in_two_targets_is_parsed_once(self):
        self.write({"pool.c": LIBRARY})
        self.write_lines(*cmake("a", "pool.c", flags="-g"), *cmake("b", "pool.c", flags="-Wall"))
        self.assertEqual(self.index().parsed, 1)
        self.assertEqual(sorted(self.query("SELECT target, state FROM units")), [("a", "complete"), ("b", "complete")])
        self.assertEqual(self.index().parsed, 0)
        self.write({"pool.c": '#include "gone.h"\n'})
        self.assertEqual(self.index().parsed, 1)
        self.assertEqual(self.query("SELECT state FROM units"), [("incomplete",)] * 2)

    def test_targets_of_one_name_in_two_builds_stay_apart(self):
        self.write({"safe/pool.c": POOL, "safe/log.c": RETURNING_LOG, "loud/log.c": EXITING_LOG,
                    "loud/main.c": 'void log_failure(const char *);\nint main(void) { log_failure(""); }\n'})
        self.write_lines(*cmake("app", "safe/pool.c", "safe/log.c", folder="out/safe/"),
                         *cmake("app", "loud/main.c", "loud/log.c", folder="out/loud/"))
        self.assertEqual(self.findings(), [])
        self.assertEqual(sorted(self.query("SELECT DISTINCT target FROM units")),
                         [("out/loud/app",), ("out/safe/app",)])
        self.write({"safe/log.c": EXITING_LOG, "loud/log.c": RETURNING_LOG})
        self.assertEqual(self.findings(), [("exit-deadlock", "safe/pool.c", 14)])

    def test_a_recursive_mutex_excuses_only_its_own_program(self):
        plain_pool = POOL.replace("static pthread_mutex_t", "pthread_mutex_t")
        for recursive in (plain_pool.replace("MUTEX_INITIALIZER", "RECURSIVE_MUTEX_INITIALIZER_NP"),
                          plain_pool.replace("atexit(", MAKE_RECURSIVE + "atexit(")):
            self.write({"pool.c": plain_pool, "tool.c": recursive, "log.c": EXITING_LOG})
            self.write_lines(*cmake("server", "pool.c", "log.c"), *cmake("tool", "tool.c", "log.c", flags=GNU))
            self.assertEqual(self.findings(), DEADLOCK_FINDINGS)

    def test_shared_code_is_excused_if_each_program_that_runs_it_has_a_recursive_mutex(self):
        head = "#include <pthread.h>\nextern pthread_mutex_t pool_lock;\n"
        careful = head + ENTRY.replace("{", "{ " + MAKE_RECURSIVE)
        self.write({"pool.c": LIBRARY.replace("static pthread_mutex_t", "pthread_mutex_t"), "log.c": EXITING_LOG,
                    "a.c": careful})
        self.write_lines(*cmake("a", "a.c", "pool.c", "log.c"), *cmake("b", "b.c", "pool.c", "log.c"))
        for other, found in ((careful + "int b;\n", []), (ENTRY, DEADLOCK_FINDINGS), ("int main(void) {}\n", [])):
            self.write({"b.c": other})
            self.assertEqual(self.findings(), found, other)

    def test_targets_that_only_another_program_has_are_none(self):
        self.write({"job.h": "struct Job { virtual void run() = 0; void (*hook)(); };\n"})
        self.write_lines(*cmake("a", "a.cpp"), *cmake("b", "b.cpp"))
        for name in "ab":
            self.write({f"{name}.cpp": f"""#include "job.h"
                static void hook_{name}() {{}}
                struct Job_{name} : Job {{ void run() override {{}} }};
                void work_{name}(Job *job) {{ job->run(); job->hook(); }}
                int main() {{ Job *job = new Job_{name}; job->hook = hook_{name}; work_{name}(job); }}
                """})
        page = self.exitlint("dump", "work_a").stdout
        self.assertEqual([name in page for name in ("Job_a::run", "hook_a", "Job_b::run", "hook_b")],
                         [True, True, False, False], page)


class Configurations(IndexTest):
    LAYOUTS = {
        "one target": lambda flags: cmake("app", "main.c", "pool.c", "log.c", flags=flags),
        "a library": lambda flags: cmake("app", "main.c", flags=flags)
        + cmake("pool", "pool.c", "log.c", flags=f"{flags} -fPIC"),
        "two libraries": lambda flags: cmake("app", "main.c") + cmake("pool", "pool.c")
        + cmake("log", "log.c", flags=flags),
        "two build folders": lambda flags: cmake("app", "main.c", flags=flags, folder=folder_for(flags))
        + cmake("pool", "pool.c", "log.c", flags=f"{flags} -fPIC", folder=folder_for(flags)),
        "one file": lambda flags: cmake("app", "main.c", "pool.c") + cmake("app", "log.c", flags=flags),
        "no targets": lambda flags: plain("main.c", "pool.c", "log.c", flags=flags),
    }
    WHOLE = ("one target", "a library", "two build folders", "no targets")

    def verdicts(self, layout, *configurations):
        self.check(layout, *configurations)
        return [(found["rule"], found["verdict"], found["count"]) for found in json.loads(self.report())["findings"]]

    def check(self, layout, *configurations):
        self.write_lines(*(line for flags in configurations for line in self.LAYOUTS[layout](flags)))
        return self.findings()

    def test_a_bug_of_any_configuration_is_found_once(self):
        self.write({"main.c": ENTRY, "pool.c": LIBRARY, "log.c": SWITCHED_LOG})
        # The order of units and definitions follows from hashes, so several are tried.
        pairs = [(f"-DFATAL={i}", f"-DQUIET={i}") for i in range(4)] + [("-DFATAL=1", "-DFATAL=2")]
        for layout in self.LAYOUTS:
            with self.subTest(layout):
                self.assertEqual([self.check(layout, *pair) for pair in pairs], [DEADLOCK_FINDINGS] * len(pairs))
                self.assertEqual(self.check(layout, "-DQUIET=1", "-DQUIET=2"), [])

    def test_a_static_helper_that_differs(self):
        pool = LIBRARY.replace("void log_failure(const char *what);", '#include "log.h"')
        self.write({"main.c": ENTRY, "pool.c": pool, "log.c": "", "log.h": SWITCHED_LOG.replace("void", "static void")})
        for layout in ("one target", "a library", "no targets"):
            for i in range(4):
                self.assertEqual(self.check(layout, f"-DFATAL={i}", f"-DQUIET={i}"), DEADLOCK_FINDINGS, layout)

    def test_a_holder_that_differs_is_one_finding(self):
        self.write({"main.c": ENTRY, "pool.c": LIBRARY.replace("pool, size", "pool, size + MORE"),
                    "log.c": EXITING_LOG})
        for layout in ("one target", "a library", "no targets"):
            self.assertEqual(self.check(layout, "-DMORE=1", "-DMORE=2"), DEADLOCK_FINDINGS, layout)

    def test_two_configurations_are_not_mixed(self):
        pool = LIBRARY.replace("    atexit(pool_close);", "#ifndef FATAL\n    atexit(pool_close);\n#endif")
        self.write({"main.c": ENTRY, "pool.c": pool, "log.c": SWITCHED_LOG})
        for layout in self.WHOLE:
            self.assertNotIn(DEADLOCK_FINDINGS[0], self.check(layout, "-DFATAL=1", "-DQUIET"), layout)

    def test_a_lock_meets_the_unlock_of_its_own_configuration(self):
        wrappers = "#include <pthread.h>\nstatic pthread_mutex_t lock;\n" + "".join(
            f"void {name}(void) {{\n#ifdef THREADS\npthread_mutex_{name}(&lock);\n#endif\n}}\n".replace(
                f"void {name}", f"void pool_{name}") for name in ("lock", "unlock"))
        self.write({"main.c": ENTRY, "log.c": wrappers,
                    "pool.c": "void pool_lock(void), pool_unlock(void);\nint n;\n"
                              "void step(void) { pool_lock(); n++; pool_unlock(); }\n"
                              "int start(int count, char **words) { step(); step(); return n; }\n"})
        for layout in self.LAYOUTS:
            self.assertEqual(self.check(layout, "-DTHREADS", "-DALONE"), [], layout)

    def test_a_mutex_that_is_recursive_in_one_configuration(self):
        self.write({"main.c": ENTRY, "pool.c": LIBRARY.replace("PTHREAD_MUTEX_INITIALIZER", "KIND"),
                    "log.c": EXITING_LOG})
        kinds = [f"{GNU} -DKIND=PTHREAD_{kind}" for kind in ("MUTEX_INITIALIZER", "RECURSIVE_MUTEX_INITIALIZER_NP")]
        for layout in self.WHOLE:
            self.assertEqual(self.check(layout, *kinds), DEADLOCK_FINDINGS, layout)

    def test_a_shared_caller_does_not_lock_in_one_and_exit_in_the_other(self):
        self.write({"main.c": ENTRY, "log.c": SWITCHED_LOG + LOCK_UNLESS_FATAL, "pool.c": WRAPPED})
        for layout in self.LAYOUTS:
            self.assertEqual(self.check(layout, "-DFATAL=1", "-DQUIET"), [], layout)
            self.assertEqual(self.check(layout, "-DFATAL=1 -DALWAYS", "-DQUIET"), DEADLOCK_FINDINGS, layout)

    def test_a_lock_that_one_configuration_lacks_is_followed_through_many_wrappers(self):
        layers = "".join(f"void {name}{i or ''}(void) {{ {name}{i + 1}(); }}\n"
                         for i in reversed(range(8)) for name in ("lock", "unlock"))
        self.write({"main.c": ENTRY, "pool.c": WRAPPED,
                    "log.c": EXITING_LOG + LOCK_UNLESS_FATAL.replace("lock(void)", "lock8(void)") + layers})
        for layout in self.WHOLE:
            self.assertEqual(self.verdicts(layout, "-DFATAL", "-DQUIET"), self.verdicts(layout, "-DQUIET"), layout)
            self.assertEqual(self.findings(), DEADLOCK_FINDINGS)

    def test_targets_with_flags_of_their_own_are_lined_up(self):
        self.write({"main.c": ENTRY, "log.c": SWITCHED_LOG})
        for test, found in (("ifndef", []), ("ifdef", DEADLOCK_FINDINGS)):
            self.write({"pool.c": registering(f"{test} FATAL")})
            for i in range(6):
                self.write_lines(*(line for flags in ("-DFATAL=1", "-DQUIET -O2") for name in ("main", "pool", "log")
                                   for line in cmake(name, f"{name}.c", flags=f"-D{name}_{i} {flags} -I{name}")))
                self.assertEqual(self.findings("--rule", "-all,exit-deadlock"), found, i)

    def test_a_value_that_another_configuration_stores_does_not_count(self):
        self.write({"main.c": ENTRY, "log.c": EXITING_LOG, "pool.c": LIBRARY.replace(
            "static void *pool;", "static void *pool; static int is_strict = STRICT;").replace(
            "if (!pool)", "if (!pool && is_strict)")})
        for layout in self.WHOLE:
            self.assertEqual(self.verdicts(layout, "-DSTRICT=0", "-DSTRICT=1"), self.verdicts(layout, "-DSTRICT=1"))
            self.assertEqual(self.findings(), DEADLOCK_FINDINGS)

    def test_a_file_that_only_one_configuration_has(self):
        self.write({"main.c": ENTRY, "loud.c": EXITING_LOG, "quiet.c": RETURNING_LOG, "more.c": ""})
        for test, found in (("ifndef", []), ("ifdef", DEADLOCK_FINDINGS)):
            self.write({"pool.c": registering(f"{test} LOUD")})
            self.write_lines(*cmake("app", "main.c", flags="-DLOUD"), *cmake("app", "main.c", flags="-DQUIET"),
                             *cmake("pool", "pool.c", "more.c", "loud.c", flags="-DLOUD"),
                             *cmake("pool", "pool.c", "more.c", "quiet.c", flags="-DQUIET"))
            self.assertEqual(self.findings("--rule", "-all,exit-deadlock"), found)

    def test_a_file_that_is_built_once_serves_each_configuration_that_calls_it(self):
        self.write({"main.c": ENTRY, "log.c": EXITING_LOG,
                    "pool.c": registering("ifdef LATE")})
        self.write_lines(*cmake("app", "main.c", "pool.c", "log.c"), *cmake("app", "main.c", "pool.c", flags="-DLATE"))
        self.assertEqual(self.findings(), DEADLOCK_FINDINGS)

    def test_more_configurations_than_are_kept_apart(self):
        self.write({"main.c": ENTRY, "pool.c": LIBRARY, "log.c": SWITCHED_LOG})
        for guilty in range(10):
            self.write({"log.c": SWITCHED_LOG.replace("ifdef FATAL", f"if FATAL == {guilty}")})
            self.assertEqual(self.check("one file", *(f"-DFATAL={i}" for i in range(10))), DEADLOCK_FINDINGS, guilty)

    def test_what_needs_no_second_analysis(self):
        self.write({"pool.c": POOL, "tool.c": "int main(void) {}\n", "log.c": SWITCHED_LOG})
        for name, commands in {
            "the same code": plain("pool.c", "log.c", flags="-DFATAL=1") + plain("log.c", flags="-DFATAL=1 -fPIC"),
            "two programs": plain("pool.c", "log.c", flags="-DFATAL=1") + plain("tool.c", "log.c"),
            "two targets": cmake("a", "pool.c", "log.c", flags="-DFATAL=1") + cmake("b", "log.c"),
            "other names": plain("pool.c", "log.c", flags="-DFATAL=1") + plain("log.c", flags="-Dlog_failure=warn"),
        }.items():
            self.write_lines(*commands)
            self.assertEqual(self.findings(), DEADLOCK_FINDINGS, name)
            self.assertNotIn("configuration 1", self.exitlint("dump", "pool_grow").stdout, name)

    def test_why_dump_and_handlers_speak_of_all(self):
        extra = "#ifdef QUIET\nstatic void hush(void) {}\nvoid set_up(void) { atexit(hush); }\n#endif\n"
        self.write({"main.c": ENTRY, "pool.c": LIBRARY, "log.c": SWITCHED_LOG + extra})
        self.check("a library", "-DFATAL=1", "-DQUIET")
        why = self.exitlint("why", "pool_grow").stdout
        self.assertEqual([why.count(text) for text in ("can exit through", "reaches no known exit")], [1, 1], why)
        self.assertEqual(self.exitlint("why", "pool_close").stdout.count("reaches no known exit"), 1)
        self.assertIn("set_up", self.exitlint("why", "set_up").stdout)
        self.assertIn("set_down", self.exitlint("why", "set_down", status=2).stderr)
        self.assertIn("configuration 2 of 2", self.exitlint("dump", "pool_grow").stdout)
        handlers = {handler["name"]: handler["locks"] for handler in json.loads(self.report())["handlers"]}
        self.assertEqual({name: [len(lock["exits"]) for lock in locks] for name, locks in handlers.items()},
                         {"pool_close": [1], "hush": []})

    def test_the_places_of_one_cause_are_one_finding(self):
        calls = 'log_failure("out of memory");\n#ifdef EARLY\nif (size == 1) exit(1);\n#endif\nif (size == 2) exit(2);'
        self.write({"main.c": ENTRY, "log.c": RETURNING_LOG,
                    "pool.c": LIBRARY.replace('log_failure("out of memory");', calls)})
        self.assertEqual(self.verdicts("a library", "-DEARLY", "-DLATE"), self.verdicts("a library", "-DEARLY"))
        self.assertEqual(len(self.findings("--rule", "-all,exit-deadlock")), 1)

    def test_each_configuration_keeps_its_summaries(self):
        self.write({"main.c": ENTRY, "pool.c": LIBRARY, "log.c": SWITCHED_LOG})
        self.check("a library", "-DFATAL=1", "-DQUIET")
        cold = self.report()
        self.write({"main.c": ENTRY + "int unused;\n"})
        timings = self.exitlint("check", "--rule", "all", "--timings", status=1).stderr
        self.assertRegex(timings, r"computed 0\b")
        self.assertEqual(self.report(), cold)


class Shims(IndexTest):
    def check(self, shim, *commands):
        self.write({"pool.c": POOL, "log.c": EXITING_LOG, "shim.c": shim})
        self.write_lines(*commands)
        return self.findings("--strict")

    def test_a_shim_that_hands_calls_on_leaves_a_lock_a_lock(self):
        for form in ('pass("pthread_mutex_{}", lock)', "__real_pthread_mutex_{}(lock)"):
            shim = SHIM.format(form.format("lock"), form.format("unlock"))
            for commands in (cmake("app", "pool.c", "log.c") + cmake("shim", "shim.c"),
                             cmake("app", "pool.c", "log.c", "shim.c"), plain("pool.c", "log.c", "shim.c")):
                self.assertEqual(self.check(shim, *commands), DEADLOCK_FINDINGS, commands)

    def test_stubs_count_only_in_the_target_that_has_them(self):
        self.assertEqual(self.check(STUBS, *cmake("app", "pool.c", "log.c"), *cmake("stubs", "shim.c")),
                         DEADLOCK_FINDINGS)
        self.assertEqual(self.check(STUBS, *cmake("app", "pool.c", "log.c", "shim.c")), [])

    def test_a_shim_of_exit(self):
        shim = SHIM.split("int pthread")[0] + 'void exit(int status) { pass("exit", &status); abort(); }\n'
        self.assertEqual(self.check(shim, *cmake("app", "pool.c", "log.c"), *cmake("shim", "shim.c")),
                         DEADLOCK_FINDINGS)
