"""A plain finding is still shown where many others compete for the second look."""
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
