"""`confirm` on exit-deadlock findings: it makes a passing program hang, and takes no other ending for that."""
import json

from confirming import DEVICE, INCLUDES, LEVELS, USE_DEVICE, ConfirmTest, device_host
from support import DEADLOCK

STATIC_OBJECT = """
#include <mutex>

extern "C" int vendor_build();

struct Cache {
    std::mutex mutex;
    int modules = 0;

    void load()
    {
        std::lock_guard hold(mutex);
        modules += vendor_build();
    }
    ~Cache()
    {
        std::lock_guard hold(mutex);
        modules = 0;
    }
};

static Cache cache;

int main()
{
    cache.load();
}
"""
VENDOR = "int vendor_build(void) { return 1; }\n"

# A lock of any kind, held over an error branch that no run takes.
GUARDED = INCLUDES + """
%(declare)s;
static int count;

static void finish(void)
{
    %(take)s;
    count = 0;
    %(release)s;
}

__attribute__((noinline)) void touch(const char *path)
{
    %(take)s;
    if (access(path, F_OK) != 0) {
        perror(path);
        exit(1);
    }
    count++;
    %(release)s;
}

int main(int argc, char **argv)
{
    %(prepare)s;
    atexit(finish);
    touch(argv[0]);
    return 0;
}
"""
LOCKS = {
    "mutex": ("pthread_mutex_t lock", "pthread_mutex_init(&lock, NULL)", "pthread_mutex_lock(&lock)",
              "pthread_mutex_unlock(&lock)"),
    "spin lock": ("pthread_spinlock_t lock", "pthread_spin_init(&lock, 0)", "pthread_spin_lock(&lock)",
                  "pthread_spin_unlock(&lock)"),
    "semaphore": ("sem_t lock", "sem_init(&lock, 0, 1)", "sem_wait(&lock)", "sem_post(&lock)"),
}

QUEUES = """
#include <pthread.h>
#include <stdlib.h>

struct queue { pthread_mutex_t lock; int modules; };
int vendor_build(void);
struct queue *default_queue;

static void queue_close(void)
{
    pthread_mutex_lock(&default_queue->lock);
    default_queue->modules = 0;
    pthread_mutex_unlock(&default_queue->lock);
}

struct queue *queue_new(void)
{
    struct queue *queue = calloc(1, sizeof *queue);
    pthread_mutex_init(&queue->lock, NULL);
    if (!default_queue) {
        default_queue = queue;
        atexit(queue_close);
    }
    return queue;
}

void queue_load(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->modules += vendor_build();
    pthread_mutex_unlock(&queue->lock);
}
"""

# Another thread takes the lock that the handler wants, and the place is reached under another queue's.
OTHER_HOLDER = INCLUDES + VENDOR + """
void *queue_new(void), queue_load(void *);
static sem_t held;

static void *hold(void *lock)
{
    pthread_mutex_lock(lock);
    sem_post(&held);
    %s
    return NULL;
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, hold, queue_new());
    while (sem_wait(&held)) {}
    queue_load(queue_new());
}
"""

MAKE_RECURSIVE = "device_lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;"

THREADS = """
static sem_t started;
static void *spin(void *unused) { sem_post(&started); for (;;) sched_yield(); }
static void *load(void *unused) { device_load(1); return NULL; }
static void *hold(void *seconds)
{
    pthread_mutex_lock(&device_lock);
    sem_post(&started);
    sleep((long)seconds);
    pthread_mutex_unlock(&device_lock);
    return NULL;
}
static void start(void *(*routine)(void *), long argument)
{
    pthread_t thread;
    pthread_create(&thread, NULL, routine, (void *)argument);
    while (sem_wait(&started)) {}
}
"""


def guarded(kind):
    return GUARDED % dict(zip(("declare", "prepare", "take", "release"), LOCKS[kind]))


class ConfirmedTest(ConfirmTest):
    def test_driver_call_that_can_exit(self):
        for level in LEVELS:
            with self.subTest(level):
                self.device(level=level)
                self.assertIn("device_close", json.dumps(self.assert_confirmed()["stack"]))

    def test_error_branch_that_calls_a_helper(self):
        for level in LEVELS:
            with self.subTest(level):
                self.program(DEADLOCK, level)
                self.assert_confirmed()

    def test_error_branch_under_each_kind_of_lock(self):
        for kind in LOCKS:
            for level in LEVELS:
                with self.subTest(kind=kind, level=level):
                    self.program({"touch.c": guarded(kind)}, level)
                    self.assert_confirmed()

    def test_destructor_of_a_static(self):
        for level in LEVELS:
            with self.subTest(level):
                self.program({"cache.cpp": STATIC_OBJECT, "host.cpp": f'extern "C" {VENDOR}'}, level)
                self.assert_confirmed()

    def test_library_that_is_loaded_late(self):
        host = INCLUDES + VENDOR + """
            void host_closing(void) {}
            int main(void)
            {
                void *library = dlopen("./libdevice.so", RTLD_NOW);
                ((void (*)(void))dlsym(library, "device_open"))();
                ((void (*)(int))dlsym(library, "device_load"))(1);
                return 0;
            }
        """
        self.sources({"device.c": DEVICE, "host.c": host})
        for level, host_flag in zip(LEVELS, ("-g", "-s")):
            with self.subTest(level=level, host=host_flag):
                self.compile("libdevice.so", ["device.c"], "-g", level, "-shared", "-fPIC")
                self.compile("program", ["host.c"], host_flag, "-rdynamic", "-ldl")
                self.assert_confirmed()

    def test_second_thread_among_busy_ones(self):
        self.device("device_open(); start(spin, 0); start(spin, 0); pthread_t thread;"
                    "pthread_create(&thread, NULL, load, NULL); pthread_join(thread, NULL);", helpers=THREADS)
        self.assert_confirmed()

    def test_several_threads_at_the_place(self):
        self.device("device_open(); pthread_t threads[6];"
                    "for (int i = 0; i < 6; i++) pthread_create(&threads[i], NULL, load, NULL);"
                    "for (int i = 0; i < 6; i++) pthread_join(threads[i], NULL);", helpers=THREADS)
        self.assert_confirmed()

    def test_place_is_first_passed_without_the_lock(self):
        self.device("device_open(); device_load(0); device_load(1);")
        self.assert_confirmed()

    def test_place_is_first_passed_before_the_handler_is_registered(self):
        self.device(f"device_load(1); {USE_DEVICE}")
        self.assert_confirmed()

    def test_handler_that_is_slow_to_reach_the_lock(self):
        self.device(closing="sleep(2);")
        self.assert_outcome("confirmed")

    def test_static_program(self):
        self.program({"device.c": DEVICE, "host.c": device_host()}, "-static")
        self.assert_confirmed()

    def test_lock_in_an_object(self):
        self.program({"queue.c": QUEUES, "host.c": VENDOR + "void *queue_new(void), queue_load(void *);"
                      "int main(void) { queue_load(queue_new()); }"})
        self.assert_confirmed()


class NotConfirmedTest(ConfirmTest):
    def test_place_is_never_reached(self):
        self.device("device_open();")
        self.assert_outcome("not-reached")

    def test_place_is_reached_without_the_lock(self):
        for level in LEVELS:
            with self.subTest(level):
                self.device("device_open(); device_load(0);", level=level)
                self.assert_outcome("not-reached survived")

    def test_handler_is_not_registered(self):
        self.device("device_load(1);")
        self.assert_outcome("survived")

    def test_handler_is_only_slow(self):
        self.device(closing="sleep(2); _exit(0);")
        self.assert_outcome("survived")

    def test_handler_gives_up_on_the_lock(self):
        self.device(closing="struct timespec end = {time(NULL) + 3};"
                            "if (pthread_mutex_timedlock(&device_lock, &end)) _exit(0);")
        self.assert_outcome("survived")

    def test_handler_waits_a_while_for_another_thread(self):
        self.device("device_open(); device_load(0);", "start(hold, 2);", THREADS)
        self.assert_outcome("not-reached survived")

    def test_handler_waits_for_ever_for_another_thread(self):
        self.device("device_open(); start(hold, 1000); device_load(0);", helpers=THREADS)
        self.assert_hangs_elsewhere()

    def test_semaphore_is_posted_by_another_thread(self):
        self.program({"touch.c": guarded("semaphore"), "host.c": INCLUDES + """
            extern sem_t lock;
            static void *rescue(void *unused) { for (;;) { sleep(2); sem_post(&lock); } }
            __attribute__((constructor)) static void start(void)
            {
                pthread_t thread;
                pthread_create(&thread, NULL, rescue, NULL);
            }
        """})
        self.assert_outcome("survived")

    def test_handler_hangs_on_something_else(self):
        self.device(closing="for (;;) pause();")
        self.assert_hangs_elsewhere()

    def test_handler_hangs_on_another_mutex_of_its_own_thread(self):
        self.device(f"pthread_mutex_lock(&other); {USE_DEVICE} pthread_mutex_unlock(&other);",
                    "pthread_mutex_lock(&other);", "static pthread_mutex_t other = PTHREAD_MUTEX_INITIALIZER;")
        self.assert_hangs_elsewhere()

    def test_mutex_is_recursive_at_run_time(self):
        self.device(MAKE_RECURSIVE + USE_DEVICE)
        self.assert_outcome("survived")

    def test_handler_locks_another_object(self):
        self.program({"queue.c": QUEUES, "host.c": VENDOR + "void *queue_new(void), queue_load(void *);"
                      "int main(void) { queue_new(); queue_load(queue_new()); }"})
        self.assert_outcome("survived")

    def test_handler_waits_a_while_for_another_object(self):
        self.program({"queue.c": QUEUES, "host.c": OTHER_HOLDER % "sleep(3); pthread_mutex_unlock(lock);"})
        self.assert_outcome("survived")

    def test_handler_waits_for_another_object_whose_owner_has_ended(self):
        self.program({"queue.c": QUEUES, "host.c": OTHER_HOLDER % ""})
        self.assert_hangs_elsewhere()

    def test_handler_waits_past_the_timeout_for_another_objects_lock(self):
        files = {"queue.c": QUEUES, "host.c": OTHER_HOLDER % "sleep(1000);"}
        for kind, take, prefix in (("rwlock_t", "rwlock_wrlock", "rwlock_"), ("spinlock_t", "spin_lock", "spin_")):
            with self.subTest(kind):
                self.program({name: text.replace("mutex_t", kind).replace("mutex_lock", take).replace("mutex_", prefix)
                              .replace("lock, NULL)", "lock, 0)") for name, text in files.items()})
                self.assert_hangs_elsewhere()

    def test_handler_hangs_on_another_mutex_in_the_same_wrapper(self):
        device = DEVICE.replace("pthread_mutex_lock(", "take(").replace(
            "int device_modules;", "int device_modules;\nvoid take(pthread_mutex_t *m) { pthread_mutex_lock(m); }")
        host = device_host(f"{MAKE_RECURSIVE} take(&other); {USE_DEVICE} pthread_mutex_unlock(&other);",
                           "take(&other);", "static pthread_mutex_t other; void take(pthread_mutex_t *);")
        self.program({"device.c": device, "host.c": host})
        self.assert_hangs_elsewhere()

    def test_handler_hangs_in_the_statement_that_locks(self):
        device = DEVICE.replace("    host_closing();", "    if (host_closing(), device_modules >= 0)")
        for hang in ("static sem_t never; sem_wait(&never);", "for (;;) {}"):
            with self.subTest(hang):
                self.program({"device.c": device, "host.c": device_host(MAKE_RECURSIVE + USE_DEVICE, hang)})
                self.assert_hangs_elsewhere()

    def test_crash_before_the_place(self):
        self.device(f"raise(SIGSEGV); {USE_DEVICE}")
        self.assert_outcome("not-reached inconclusive")

    def test_crash_in_the_handler(self):
        self.device(closing="abort();")
        self.assert_outcome("inconclusive")

    def test_relock_before_the_place(self):
        self.device(f"pthread_mutex_lock(&device_lock); {USE_DEVICE}")
        self.assert_hangs_elsewhere()

    def test_same_hang_from_another_exit(self):
        self.device("device_open(); pthread_mutex_lock(&device_lock); exit(0);")
        self.assert_hangs_elsewhere()
