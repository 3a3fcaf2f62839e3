""".exitlint.yml and suppression comments, as a user meets them."""
import re

from support import CLEAN, DEADLOCK, POOL, REPOSITORY, ProjectTest

FINDING = [("exit-deadlock", "pool.c", 14)]
CALL = '        log_failure("out of memory");\n'
COMMENT = "        // exitlint-ignore exit-deadlock: the pool is never closed in production\n"

# Nothing here has a body, so only models can give it meaning.
VENDOR_CLIENT = """\
struct Gate;
extern Gate *gate;
void gate_enter(Gate *), gate_leave(Gate *), vm_enter(), vm_leave();
void on_shutdown(void (*)()), vendor_compile(), vendor_release();

static void flush() { vm_enter(); gate_enter(gate); gate_leave(gate); vm_leave(); }
void by_parameter() { gate_enter(gate); vendor_compile(); gate_leave(gate); }
void by_name() { vm_enter(); vendor_compile(); vm_leave(); }
struct Handle { ~Handle() { vendor_release(); } };

int main() { on_shutdown(flush); Handle handle; by_parameter(); by_name(); }
"""
VENDOR_MODELS = """\
models:
  - {match: gate_enter, locks: 1}
  - {match: gate_leave, unlocks: 1}
  - {match: vm_enter, locks: vm_lock}
  - {match: vm_leave, unlocks: vm_lock}
  - {match: on_shutdown, registers_handler: 1}
  - {match: vendor_compile, exits: exit, because: on a bad day}
  - {match: vendor_release, throws: [vendor::Error, std::exception]}
"""
CHECKED_LOOKUP = """\
#include <mutex>
struct Table;
bool table_has(Table *);
void table_get(Table *);
static std::mutex mutex;
void use(Table *table) { if (!table_has(table)) return; table_get(table); mutex.lock(); mutex.lock(); }
"""
CHECKED_LOOKUP_MODELS = """\
models:
  - {match: table_has, inspects: 1}
  - {match: table_get, throws: Missing, always: true, unless_inspected: 1}
"""
ANNOTATED = """\
#include <cstdlib>
struct [[clang::capability("mutex")]] Mutex {
    void take() __attribute__((acquire_capability()));
    void give() __attribute__((release_capability()));
    bool attempt() __attribute__((try_acquire_capability(true)));
};
struct __attribute__((scoped_lockable)) Guard {
    Guard(Mutex &m) __attribute__((acquire_capability(m)));
    ~Guard() __attribute__((release_capability()));
};
static Mutex m;
static void stop() { Guard guard(m); }
void taken(int x) { m.take(); if (x == 1) std::exit(1); m.give(); }
void guarded(int x) { Guard guard(m); if (x == 2) std::exit(1); }
void released(int x) { { Guard guard(m); } if (x == 3) std::exit(1); }
void refused() { if (!m.attempt()) std::exit(1); m.give(); }
int main(int x, char **) { std::atexit(stop); taken(x); guarded(x); released(x); refused(); }
"""


class ConfigurationTest(ProjectTest):
    def configure(self, text):
        self.write({".exitlint.yml": text})

    def test_a_level_decides_the_status(self):
        self.project(DEADLOCK)
        self.configure("rules: {exit-deadlock: warning}")
        self.assertEqual(self.findings(status=0), FINDING)
        self.configure("rules: {exit-deadlock: off, exit-under-lock: off}")
        self.assertEqual(self.findings(), [])
        self.assertEqual(self.findings("--rule", "exit-deadlock", status=1), FINDING)

    def test_the_file_is_found_above_the_root(self):
        self.project(DEADLOCK)
        (self.scratch / ".exitlint.yml").write_text("exclude: [^project/pool]")
        self.assertEqual(self.findings(), [])

    def test_flags_are_added_and_removed(self):
        guarded = DEADLOCK["log.c"].replace("    exit(1);\n", "#if defined A && !defined B\n    exit(1);\n#endif\n")
        self.project({**DEADLOCK, "log.c": guarded}, ["-DB"])
        self.configure("flags: {add: [-DA]}")
        self.assertEqual(self.findings(), [])
        self.configure("flags: {add: [-DA], remove: [-DB]}")
        self.assertEqual(self.findings(), FINDING)

    def test_a_model_overrides_a_body(self):
        self.project(CLEAN)
        self.configure("models: [{match: log_.*, exits: exit}]")
        self.assertEqual(self.findings(), FINDING)
        self.project(DEADLOCK)
        self.configure("models: [{match: log_failure}]")
        self.assertEqual(self.findings(), [])

    def test_models_describe_a_library_without_source(self):
        self.project({"client.cpp": VENDOR_CLIENT})
        self.assertEqual(self.findings(), [])
        self.configure(VENDOR_MODELS)
        deadlocks = [("exit-deadlock", "client.cpp", 7), ("exit-deadlock", "client.cpp", 8)]
        self.assertEqual(sorted(self.findings()), [*deadlocks, ("throwing-dealloc", "client.cpp", 9)])
        self.assertIn("on a bad day", self.exitlint("check", status=1).stdout)
        self.configure(VENDOR_MODELS.replace("throws: [vendor::Error, std::exception]", "never_throws: true"))
        self.assertEqual(sorted(self.findings()), deadlocks)

    def test_a_call_that_always_throws_unless_inspected_returns_after_the_inspection(self):
        self.project({"client.cpp": CHECKED_LOOKUP})
        self.configure(CHECKED_LOOKUP_MODELS)
        self.assertEqual(self.findings("--rule", "-all,self-deadlock"), [("self-deadlock", "client.cpp", 6)])

    def test_thread_safety_attributes_are_models(self):
        self.project({"client.cpp": ANNOTATED})
        self.assertCountEqual(self.findings("--strict"), [("exit-deadlock", "client.cpp", line) for line in (13, 14)])

    def test_the_documented_examples_load(self):
        self.project(CLEAN)
        for page in ("configuration.md", "models.md"):
            example = re.search(r"```yaml\n(.*?)```", (REPOSITORY / "docs" / page).read_text(), re.S)[1]
            self.configure(re.sub(r"libraries:\n.*\n", "", example))
            self.assertEqual(self.findings("--no-baseline"), [])

    def test_every_encoding_gives_the_same_result(self):
        self.project(DEADLOCK)
        text = "# r\u00e8gles\r\nrules:\r\n  exit-deadlock: warning\r\n"
        for encoding in ("utf-8-sig", "latin-1", "utf-16"):
            with self.subTest(encoding):
                self.configure(text.encode(encoding))
                self.assertEqual(self.findings(status=0), FINDING)

    def test_an_unknown_key_is_refused_with_its_place_and_the_nearest(self):
        self.project(CLEAN)
        self.configure(b"\nrule: {}")
        self.assertIn(".exitlint.yml:2:1: unknown key 'rule'; the nearest is 'rules'",
                      self.exitlint("check", status=2).stderr)

    def test_a_bad_pattern_is_refused_with_its_place(self):
        self.project(CLEAN)
        self.configure("models:\n  - match: log_(")
        self.assertIn(".exitlint.yml:2:12: bad pattern 'log_('", self.exitlint("check", status=2).stderr)


class SuppressionTest(ProjectTest):
    def test_a_comment_silences_its_finding_until_that_is_fixed(self):
        pool = POOL.replace(CALL, COMMENT + CALL)
        self.project({**DEADLOCK, "pool.c": pool})
        self.assertEqual(self.findings(status=0), [])
        self.project({**CLEAN, "pool.c": pool})
        self.assertEqual(self.findings(status=0), [("unused-suppression", "pool.c", 14)])

    def test_adding_a_comment_is_seen_by_a_warm_run(self):
        self.project(DEADLOCK)
        self.assertEqual(self.findings(status=1), FINDING)
        self.write({"pool.c": POOL.replace(CALL, CALL.rstrip("\n") + COMMENT).replace("\n", "\r\n").encode()})
        self.assertEqual(self.findings(status=0), [])

    def test_no_break_spaces_count_as_spaces(self):
        self.project({**DEADLOCK, "pool.c": POOL.replace(CALL, COMMENT.lstrip().replace(" ", "\u00a0") + CALL)})
        self.assertEqual(self.findings(status=0), [])

    def test_an_unused_comment_in_a_header_is_reported_once(self):
        self.project({**{name: '#include "old.h"\n' + text for name, text in CLEAN.items()},
                      "old.h": COMMENT + "void old(void);\n"})
        self.assertEqual(self.findings(), [("unused-suppression", "old.h", 1)])
        self.write({".exitlint.yml": "exclude: old"})
        self.assertEqual(self.findings(), [])

    def test_a_comment_without_a_reason_silences_nothing(self):
        self.project({**DEADLOCK, "pool.c": POOL.replace(CALL, "// exitlint-ignore exit-deadlock\n" + CALL)})
        self.assertEqual(self.findings(status=1),
                         [("exit-deadlock", "pool.c", 15), ("unused-suppression", "pool.c", 14)])
