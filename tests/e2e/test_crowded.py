"""A plain finding is still shown where many others compete for the second look."""
import json

from support import ProjectTest

HOLDERS = 16
HEAD = """
#include <pthread.h>
#include <stdlib.h>
struct queue { pthread_mutex_t lock; };
int broken(void);
int work(int);
"""


def holder(number):
    steps = " ".join(f"if (work({step})) total += work(total);" for step in range(1200))
    return (f"static void pop{number}(struct queue *queue) {{ pthread_mutex_lock(&queue->lock); "
            f"if (broken()) exit(1); pthread_mutex_unlock(&queue->lock); }}\n"
            f"int serve{number}(struct queue *queue) {{ int total = 0; {steps} pop{number}(queue); return total; }}\n")


class Crowded(ProjectTest):
    def test_each_exit_under_a_lock_is_shown_below_a_large_caller(self):
        self.project({"queues.c": HEAD + "".join(holder(number) for number in range(HOLDERS))})
        found = self.findings("--rule", "-all,exit-under-lock", "--min-level", "note")
        self.assertEqual(len(found), HOLDERS)


MANY = 30
LOCKING = HEAD + """
#define UNDER(mutex, code) pthread_mutex_lock(&mutex); code; pthread_mutex_unlock(&mutex)
pthread_mutex_t mutex;
"""


def each(line):
    return "".join(line.replace("@", str(number)) + "\n" for number in range(MANY))


class ManyHandlers(ProjectTest):
    def causes(self, name, text):
        self.project({name: LOCKING + text})
        report = self.exitlint("check", "--rule", "-all,exit-deadlock", "--format", "json", status=1).stdout
        return [finding["cause"] for finding in json.loads(report)["findings"]]

    def test_each_exit_finds_a_handler_that_is_registered_by_then(self):
        causes = self.causes("main.c", each("static void end@(void) { UNDER(mutex, ); }") +
                             each("static void use@(void) { UNDER(mutex, if (work(@)) exit(1)); }") +
                             "int main(void) {\n" + each("atexit(end@); use@();") + "}\n")
        self.assertEqual(len(causes), MANY)

    def test_the_one_handler_that_ignores_the_flag_is_found_for_the_exit_that_sets_it(self):
        causes = self.causes("flags.c", "static int is_exiting;\n" +
                             each("static void end@(void) { if (!is_exiting) { UNDER(mutex, ); } }") + """
            static void deep(void) { UNDER(mutex, ); }
            static void careless(void) { deep(); }
            void use(void) { UNDER(mutex, is_exiting = 1; if (broken()) exit(1); is_exiting = 0); }
            void start(void) { atexit(careless);""" + each("atexit(end@);") + "}\n")
        self.assertEqual(causes, ["careless, which locks 'mutex' at exit"])

    def test_each_object_meets_its_own_destructor(self):
        causes = self.causes("pools.cpp", "struct Pool { pthread_mutex_t own; ~Pool() { UNDER(own, ); } };\n" +
                             each("Pool pool@; void use@() { UNDER(pool@.own, if (broken()) exit(1)); }"))
        self.assertCountEqual(
            causes, each("Pool::~Pool for 'pool@', which locks 'pool@.own' at exit").splitlines())
