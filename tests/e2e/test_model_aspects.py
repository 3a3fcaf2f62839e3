"""A user's model replaces only what it speaks of."""
import json

from support import ProjectTest

# `subject` is called under `mutex`, which an exit handler takes, and by a destructor.
FRAME = """\
#include <pthread.h>
#include <stdlib.h>
int status();
pthread_mutex_t mutex, other;
static void stop() { pthread_mutex_lock(&mutex); pthread_mutex_unlock(&mutex); }
%s
struct Writer { ~Writer() { subject(); } };
void locked() { pthread_mutex_lock(&mutex); subject(); pthread_mutex_unlock(&mutex); }
int main(int n, char **) { atexit(stop); if (n > 1) Writer(); else locked(); }
"""
THROWS = "if (status() == 1) throw 1;"
EXITS = "if (status() == 2) exit(1);"
RELOCKS = "if (status() == 3) { pthread_mutex_lock(&mutex); pthread_mutex_unlock(&mutex); }"
ALL = f"int subject() {{ {THROWS} {EXITS} {RELOCKS} return 0; }}"
DEALLOC, DEADLOCK, RELOCK = "throwing-dealloc", "exit-deadlock", "self-deadlock"


class AspectTest(ProjectTest):
    def report(self, *words):
        done = self.exitlint("check", "--format", "json", "--rule", f"-all,{DEALLOC},{DEADLOCK},{RELOCK}", *words,
                             status=None)
        self.assertEqual(done.stderr, "")
        return json.loads(done.stdout)["findings"]

    def rules(self, source, *rows):
        self.project({"a.cpp": source, ".exitlint.yml": "models: [%s]" % ", ".join(f"{{{row}}}" for row in rows)})
        return {finding["rule"] for finding in self.report()}

    def test_what_each_row_leaves_of_a_body(self):
        everything = {DEALLOC, DEADLOCK, RELOCK}
        for actions, expected in (
                ("never_throws: true", {DEADLOCK, RELOCK}),
                ("never_throws: false", everything),
                ("throws: Error", everything),
                ("throws: Error, always: true", everything),
                ("never_throws: true, returns: 0", {DEADLOCK, RELOCK}),
                ("exits: abrupt", {DEALLOC, RELOCK}),
                ("exits: exit, always: true", everything),
                ("may_return_null: true", everything),
                ("waits: true", everything),
                ("locks: other", {DEALLOC, DEADLOCK}),
                ("unlocks: mutex", {DEALLOC}),
                ("never_throws: true, follow_body: false", set()),
                ("exits: exit, overrides_body: true", {DEADLOCK}),
                ("source: no action", set())):
            with self.subTest(actions):
                self.assertEqual(self.rules(FRAME % ALL, f"match: subject, {actions}"), expected)

    def test_a_rows_exceptions_replace_the_bodys(self):
        self.rules(FRAME % ALL, "match: subject, throws: Error, because: on a full disk")
        (finding,) = [finding for finding in self.report() if finding["rule"] == DEALLOC]
        self.assertEqual(finding["exceptions"], ["Error"])
        self.assertEqual(finding["trigger"]["text"], "when subject throws, as it can on a full disk")

    def test_a_wrapper_still_holds_its_lock(self):
        source = FRAME % ("void take() { %s pthread_mutex_lock(&other); }\nvoid subject() { take(); take(); }" % THROWS)
        for actions in ("never_throws: true", "never_throws: true, fails_only_on_misuse: true"):
            self.assertEqual(self.rules(source, f"match: take, {actions}"), {RELOCK})

    def test_the_code_after_a_body_that_only_throws_is_reached(self):
        source = FRAME % ("void fail() { throw 1; }\nvoid subject() { fail(); %s }" % EXITS)
        self.assertEqual(self.rules(source, "match: fail, never_throws: true"), {DEADLOCK})

    def test_a_virtual_target_keeps_its_exit(self):
        source = FRAME % ("struct A { virtual void f() {} };\nstruct B : A { void f() { %s %s } };\n"
                          "A a; B b; void subject() { (status() ? &a : &b)->f(); }" % (THROWS, EXITS))
        self.assertEqual(self.rules(source, "match: B::f, never_throws: true"), {DEADLOCK})

    def test_other_rows_still_apply(self):
        source = FRAME % "void subject() noexcept(false);"
        self.assertEqual(self.rules(source, "match: subject, never_throws: true", "match: subject, exits: exit"),
                         {DEADLOCK})
        self.assertEqual(self.rules(FRAME % ALL, "match: '.*', never_throws: true"), {DEADLOCK, RELOCK})

    def test_a_handler_keeps_its_body(self):
        source = (FRAME % ALL).replace("atexit(stop);", "stop();")
        self.assertIn(DEADLOCK, self.rules(source, "match: stop, exit_handler: true"))

    def test_a_destructor_can_be_said_never_to_throw(self):
        self.assertEqual(self.rules(FRAME % ALL, "match: Writer::~Writer, never_throws: true"), {DEADLOCK, RELOCK})

    def test_warm_equals_cold_as_the_body_changes(self):
        for number, actions in enumerate(("never_throws: true", "locks: other", "exits: abrupt")):
            for step, body in enumerate((THROWS, THROWS + EXITS, RELOCKS, "")):
                self.rules(FRAME % f"void subject() {{ {body} }}", f"match: subject, {actions}")
                self.assertEqual(self.report(), self.report("--db", f"cold{number}{step}.db"))
