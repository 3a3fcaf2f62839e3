"""`exitlint confirm` on home-made locks, on waits for other threads, and on a binary that is not the story's."""
from confirming import BRIEF, ConfirmTest

HEADERS = "#include <pthread.h>\n#include <stdlib.h>\n#include <unistd.h>\n"

MONITOR = HEADERS + """
static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t freed = PTHREAD_COND_INITIALIZER;
static int busy;

static void begin(void)
{
    pthread_mutex_lock(&gate);
    while (busy)
        pthread_cond_wait(&freed, &gate);
    busy = 1;
    pthread_mutex_unlock(&gate);
}

static void end(void)
{
    pthread_mutex_lock(&gate);
    busy = 0;
    pthread_cond_signal(&freed);
    pthread_mutex_unlock(&gate);
}

static void flush(void)
{
    begin();
    end();
}

static void check(const char *path)
{
    if (access(path, F_OK) == 0)
        return;
#ifndef LENIENT
    exit(1);
#endif
}

void save(const char *path)
{
    begin();
    check(path);
    end();
}

int main(int argc, char **argv)
{
    atexit(flush);
    save(argv[0]);
}
"""

# One join-deadlock.
POOL = HEADERS + """
void host_finish(int argc);

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_t worker;

static void *work(void *unused)
{
    host_finish(0);
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    return unused;
}

int main(int argc, char **argv)
{
    pthread_create(&worker, NULL, work, NULL);
    pthread_mutex_lock(&lock);
    host_finish(argc);
    pthread_join(worker, NULL);
    pthread_mutex_unlock(&lock);
}
"""

# The worker starts once main has the lock. With an argument it only sleeps.
POOL_HOST = HEADERS + """
static _Atomic int arguments;

void host_finish(int argc)
{
    if (argc)
        arguments = argc;
    while (!argc && arguments != 1)
        usleep(1000);
}
"""


class WaitTest(ConfirmTest):
    def test_monitor(self):
        self.program({"main.c": MONITOR})
        self.assertEqual(self.assert_confirmed()["injected"], "made access return -1")

    def test_binary_that_lacks_the_exit(self):
        self.program({"main.c": MONITOR}, "-DLENIENT")
        self.assertIn("no call of exit", self.assert_outcome("not-reached survived")["text"])

    def test_join_that_needs_the_lock(self):
        self.program({"main.c": POOL, "host.c": POOL_HOST})
        found = self.assert_outcome("confirmed")
        self.assertIsNone(found["injected"])
        self.assertIn("every thread waiting", found["text"])

    def test_join_of_a_thread_that_still_runs(self):
        self.program({"main.c": POOL, "host.c": POOL_HOST})
        self.assert_outcome("inconclusive not-reached", "./program", "sleep", seconds=BRIEF)
