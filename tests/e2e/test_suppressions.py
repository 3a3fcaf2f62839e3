"""A suppression comment covers its own place only."""
from gating import GateTest

IGNORE = " // exitlint-ignore {}: only in the tests"
PRELUDE = """\
#include <csignal>
#include <cstdlib>
#include <pthread.h>
struct A {};
struct B {};
int fails();
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
void take() { pthread_mutex_lock(&mutex); pthread_mutex_unlock(&mutex); }
void throw_a() { if (fails()) throw A(); }
void throw_b() { if (fails()) throw B(); }
"""
FIRST, SECOND = 12, 13
HELD = "void f() { pthread_mutex_lock(&mutex);", "pthread_mutex_unlock(&mutex); }\nint main() { atexit(take); f(); }"
HANDLER = "void f() {", "}\nint main() { atexit(f); }"
DESTRUCTOR = "struct X { ~X() {", "} };\nint main() { X x; }"
C_FUNCTION = 'extern "C" void f() {', "}\nint main() { f(); }"
SIGNAL_HANDLER = "void f(int) {", "}\nint main() { atexit(take); signal(SIGINT, f); }"
EXITS = "if (fails()) exit(1);", "if (fails()) exit(2);"
# The rule, what stands round its two places, and those.
SHAPES = [
    ("exit-deadlock", HELD, EXITS),
    ("self-deadlock", HELD, ("if (fails()) take();", "if (fails()) take();")),
    ("lock-leak", HELD, ("if (fails()) return;", "if (fails()) return;")),
    ("exit-in-handler", HANDLER, EXITS),
    ("exit-in-handler", ("int main() { atexit([] {", "}); }"), EXITS),
    ("library-exit", ('extern "C" void f() {', "}"), EXITS),
    ("signal-exit", SIGNAL_HANDLER, EXITS),
    ("signal-exit", SIGNAL_HANDLER, ("if (fails()) take();", "if (fails()) take();")),
    ("lock-leak", HELD, ("throw_a();", "throw_a();")),
    ("throwing-init", ("__attribute__((constructor)) void f() {", "}\nint main() {}"), EXITS),
    ("throwing-c-api", C_FUNCTION, ("if (fails()) throw A();", "if (fails()) throw A();")),
    *((rule, frame, ("throw_a();", second)) for second in ("throw_a();", "throw_b();")
      for rule, frame in (("throwing-dealloc", DESTRUCTOR), ("throwing-dealloc", HANDLER),
                          ("throwing-c-api", C_FUNCTION))),
]


class Suppressions(GateTest):
    def test_a_new_call_beside_a_suppressed_one_is_refused(self):
        self.edit("work.c", "    step(n);", f"    if (n == 99) exit(0);{IGNORE.format('exit-deadlock')}\n    step(n);")
        self.save()
        self.exitlint("check")
        self.make_step_exit()
        self.assertEqual(self.findings(status=1), [("exit-deadlock", "work.c", 7)])
        self.assert_gate(1)

    def check_shape(self, rule, frame, places, ignored):
        lines = [text + (IGNORE.format(rule) if line in ignored else "") for line, text in zip((FIRST, SECOND), places)]
        self.write({"a.cpp": PRELUDE + "\n".join([frame[0], *lines, frame[1], ""])})
        findings = self.report("--rule", f"-all,{rule},unused-suppression", "--min-level", "note", "a.cpp", "--",
                               "-fPIC")["findings"]
        self.assertLessEqual({finding["rule"] for finding in findings}, {rule})
        left = [line for line in (FIRST, SECOND) if line not in ignored]
        self.assertCountEqual([place["location"]["line"] for finding in findings
                               for place in (finding, *finding["other_places"])], left)
        for finding in findings:
            told = {step["location"]["line"] for flow in finding["flows"] for step in flow["steps"]}
            self.assertEqual(told & {FIRST, SECOND}, {finding["location"]["line"]})
        return findings

    def test_each_place_has_its_own_comment_and_its_own_story(self):
        for rule, frame, places in SHAPES:
            for ignored in ([], [FIRST], [SECOND], [FIRST, SECOND]):
                with self.subTest(rule=rule, frame=frame, places=places, ignored=ignored):
                    self.check_shape(rule, frame, places, ignored)

    def test_a_type_that_leaves_only_at_a_suppressed_place_is_not_listed(self):
        finding, = self.check_shape("throwing-dealloc", DESTRUCTOR, ("throw_a();", "throw_b();"), [FIRST])
        self.assertEqual((finding["subject"], finding["exceptions"], finding["count"]), ("B", ["B"], 1))

    def test_stored_results_follow_a_comment_that_moves(self):
        comment = IGNORE.format("exit-deadlock")
        self.edit("work.c", "    step(n);", f"    if (n == 9) exit(0);{comment}\n    if (n == 8) exit(1);")
        self.assertEqual(self.findings(), [("exit-deadlock", "work.c", 7)])
        self.edit("work.c", f"{comment}\n    if (n == 8) exit(1);", f"\n    if (n == 8) exit(1);{comment}")
        self.assertEqual(self.findings(), [("exit-deadlock", "work.c", 6)])
