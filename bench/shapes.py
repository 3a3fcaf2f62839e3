"""Sources that have many of one thing. Ten times as many may cost twelve times the time and memory."""
from __future__ import annotations

from dataclasses import dataclass
from typing import Callable, Iterator

# Every shape has this deadlock, which shows that a fast run still did its work.
PRELUDE = """\
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#define MUTEX(name) static pthread_mutex_t name = PTHREAD_MUTEX_INITIALIZER
#define UNDER(mutex, code) pthread_mutex_lock(&mutex); code; pthread_mutex_unlock(&mutex)
#define FAIL if (bad) exit(1)
MUTEX(log_mutex);
static void flush_log(void) { UNDER(log_mutex, ); }
void open_log(void) { atexit(flush_log); }
void write_log(int bad) { UNDER(log_mutex, FAIL); }
MUTEX(mutex);"""
# A line that is only this starts the source of another program.
NEXT_PROGRAM = "/* another program */"

Lines = Callable[[int], Iterator[str]]


@dataclass
class Shape:
    lines: Lines
    suffix: str
    size: int


SHAPES: dict[str, Shape] = {}


def shape(suffix: str, size: int = 300) -> Callable[[Lines], Lines]:
    def register(lines: Lines) -> Lines:
        SHAPES[lines.__name__.replace("_", "-")] = Shape(lines, suffix, size)
        return lines
    return register


@shape(".cpp")
def statics_on_a_recursive_lock(count: int) -> Iterator[str]:
    yield "static pthread_mutex_t shared = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;"
    for i in range(count):
        yield f"struct Pool{i} {{ ~Pool{i}() {{ UNDER(shared, ); }} }} pool{i};"
        yield f"void use{i}(int bad) {{ UNDER(shared, FAIL); }}"


@shape(".cpp")
def statics_on_one_lock(count: int) -> Iterator[str]:
    for i in range(count):
        yield f"struct Pool{i} {{ ~Pool{i}() {{ UNDER(mutex, ); }} }} pool{i};"
        yield f"void use{i}(int bad) {{ UNDER(mutex, FAIL); }}"


@shape(".cpp", 1000)
def statics_with_own_locks(count: int) -> Iterator[str]:
    yield "struct Pool { pthread_mutex_t own; ~Pool() { UNDER(own, ); } };"
    for i in range(count):
        yield f"Pool pool{i}; void use{i}(int bad) {{ UNDER(pool{i}.own, FAIL); }}"


@shape(".cpp")
def statics_with_many_methods(count: int) -> Iterator[str]:
    yield "struct Pool { pthread_mutex_t own; ~Pool() { UNDER(own, ); }"
    yield from (f"void use{i}(int bad);" for i in range(count))
    yield "};"
    for i in range(count):
        yield f"Pool pool{i}; void Pool::use{i}(int bad) {{ UNDER(own, FAIL); }}"


@shape(".cpp")
def statics_that_use_one_log(count: int) -> Iterator[str]:
    yield "struct Log { int *lines = new int; ~Log() { delete lines; } };"
    yield "Log &the_log() { static Log log; return log; }"
    for i in range(count):
        yield f"struct User{i} {{ User{i}() {{ if (rand()) the_log(); }}"
        yield f"~User{i}() {{ ++*the_log().lines; }} }} user{i};"


@shape(".cpp")
def statics_with_recursive_locks(count: int) -> Iterator[str]:
    yield "static void set_up(pthread_mutex_t *m) { pthread_mutexattr_t a; pthread_mutexattr_init(&a);"
    yield "pthread_mutexattr_settype(&a, PTHREAD_MUTEX_RECURSIVE); pthread_mutex_init(m, &a); }"
    yield "struct Pool { pthread_mutex_t own; Pool() { set_up(&own); } ~Pool() { UNDER(own, ); } };"
    for i in range(count):
        yield f"Pool pool{i}; void use{i}(int bad) {{ UNDER(pool{i}.own, FAIL); }}"


@shape(".cpp")
def statics_that_use_each_other(count: int) -> Iterator[str]:
    yield "struct Log { int *lines = new int; ~Log() { delete lines; } };"
    for i in range(count):
        yield f"Log &log{i}() {{ static Log log; return log; }}"
        yield f"struct User{i} {{ ~User{i}() {{ ++*log{i}().lines; }} }} user{i};"


@shape(".c")
def handlers_with_own_locks(count: int) -> Iterator[str]:
    for i in range(count):
        yield f"MUTEX(m{i}); static void end{i}(void) {{ UNDER(m{i}, ); }}"
        yield f"void use{i}(int bad) {{ atexit(end{i}); UNDER(m{i}, FAIL); }}"


@shape(".c")
def handlers_of_one_main(count: int) -> Iterator[str]:
    for i in range(count):
        yield f"static void end{i}(void) {{ UNDER(mutex, ); }} static void use{i}(int bad) {{ UNDER(mutex, FAIL); }}"
    yield "int main(int bad, char **words) {"
    yield from (f"atexit(end{i}); use{i}(words[{i}][0]);" for i in range(count))
    yield "}"


@shape(".c")
def handlers_that_exit(count: int) -> Iterator[str]:
    yield "int bad;"
    for i in range(count):
        yield f"static void end{i}(void) {{ UNDER(mutex, FAIL); }} void start{i}(void) {{ atexit(end{i}); }}"


@shape(".c")
def handlers_behind_flags(count: int) -> Iterator[str]:
    yield "static int is_exiting;"
    for i in range(count):
        yield f"static int on{i}; static void end{i}(void) {{ if (on{i} && !is_exiting) {{ UNDER(mutex, ); }} }}"
        yield f"void start{i}(void) {{ on{i} = 1; atexit(end{i}); }}"
        yield f"void use{i}(int bad) {{ UNDER(mutex, is_exiting = 1; FAIL; is_exiting = 0); }}"


@shape(".c")
def handlers_that_keep_a_lock(count: int) -> Iterator[str]:
    for i in range(count):
        yield f"static void end{i}(void) {{ pthread_mutex_lock(&mutex); }} void start{i}(void) {{ atexit(end{i}); }}"


@shape(".c")
def handlers_registered_in_a_row(count: int) -> Iterator[str]:
    for i in range(count):
        yield f"MUTEX(m{i}); static void end{i}(void) {{ UNDER(m{i}, ); }}"
        yield f"void use{i}(int bad) {{ UNDER(m{i}, FAIL); }}"
    yield "int main(void) {"
    yield from (f"if (atexit(end{i})) return 1; use{i}(rand());" for i in range(count))
    yield "}"


@shape(".c")
def handlers_with_one_callee(count: int) -> Iterator[str]:
    yield from (f"int part{i}(void) {{ return {i}; }}" for i in range(count))
    yield "int all(void) { int sum = 0;" + "".join(f"sum += part{i}();" for i in range(count)) + "return sum; }"
    for i in range(count):
        yield f"static void end{i}(void) {{ all(); }} void start{i}(void) {{ atexit(end{i}); }}"


@shape(".c")
def exits_under_one_lock(count: int) -> Iterator[str]:
    yield from (f"void use{i}(int bad) {{ UNDER(mutex, FAIL); }}" for i in range(count))


@shape(".c")
def exits_in_one_function(count: int) -> Iterator[str]:
    yield "void use(int (*failed)(void)) { pthread_mutex_lock(&log_mutex);"
    yield from (f"if (failed()) exit({i});" for i in range(count))
    yield "pthread_mutex_unlock(&log_mutex); }"


@shape(".c")
def pointer_targets(count: int) -> Iterator[str]:
    yield "void (*hook)(int);"
    for i in range(count):
        yield f"MUTEX(m{i}); static void on{i}(int bad) {{ UNDER(m{i}, FAIL); }} void set{i}(void) {{ hook = on{i}; }}"
        yield f"void call{i}(int bad) {{ UNDER(log_mutex, hook(bad)); }}"


@shape(".cpp")
def virtual_targets(count: int) -> Iterator[str]:
    yield "struct Base { virtual void run(int bad) = 0; virtual ~Base(); pthread_mutex_t own; };"
    for i in range(count):
        yield f"struct Leaf{i} : Base {{ void run(int bad) override {{ UNDER(own, FAIL); }} }};"
        yield f"Base *make{i}() {{ return new Leaf{i}; }}"
        yield f"void call{i}(Base *base, int bad) {{ UNDER(log_mutex, base->run(bad)); }}"


@shape(".c")
def threads(count: int) -> Iterator[str]:
    for i in range(count):
        yield f"static pthread_t t{i}; static void *work{i}(void *bad) {{ UNDER(mutex, FAIL); return 0; }}"
        yield f"static void stop{i}(void) {{ UNDER(mutex, pthread_join(t{i}, 0)); }}"
        yield f"void start{i}(void *bad) {{ pthread_create(&t{i}, 0, work{i}, bad); atexit(stop{i}); }}"


@shape(".cpp")
def threads_that_use_statics(count: int) -> Iterator[str]:
    yield "struct Log { int *lines = new int; ~Log() { delete lines; } };"
    for i in range(count):
        yield f"Log log{i}; static void *work{i}(void *) {{ for (;;) ++*log{i}.lines; }}"
        yield f"void start{i}() {{ pthread_t t; pthread_create(&t, 0, work{i}, 0); pthread_detach(t); }}"


@shape(".cpp")
def waiters_on_statics(count: int) -> Iterator[str]:
    yield ("struct Queue { pthread_mutex_t lock; pthread_cond_t filled, idle; int jobs; "
           "~Queue() { while (jobs) pthread_cond_wait(&idle, &lock); pthread_cond_destroy(&filled); } "
           "void serve() { while (!jobs) pthread_cond_wait(&filled, &lock); if (jobs > 9) exit(1); "
           "jobs--; pthread_cond_signal(&idle); } };")
    for i in range(count):
        yield f"static Queue q{i}; static void *serve{i}(void *) {{ for (;;) q{i}.serve(); }}"
        yield f"void start{i}() {{ pthread_t t; pthread_create(&t, 0, serve{i}, 0); q{i}.jobs++; }}"


@shape(".cpp")
def classes_that_own_threads(count: int) -> Iterator[str]:
    yield "#include <thread>"
    yield "void work();"
    for i in range(count):
        yield f"struct Job{i} {{ std::thread thread; bool is_on = false; void start(), cancel(); ~Job{i}(); }};"
        yield f"void Job{i}::start() {{ if (!is_on) thread = std::thread(work); is_on = true; }}"
        yield f"void Job{i}::cancel() {{ is_on = false; }} Job{i}::~Job{i}() {{ if (is_on) thread.join(); }}"
        yield f"void run{i}() {{ Job{i} job; job.start(); }}"


@shape(".c")
def signals_and_forks(count: int) -> Iterator[str]:
    for i in range(count):
        yield f"MUTEX(m{i}); static void end{i}(void) {{ UNDER(m{i}, ); }} static void on{i}(int n) {{ exit(n); }}"
        yield f"void start{i}(void) {{ atexit(end{i}); signal(SIGINT, on{i}); if (!fork()) exit(0); }}"


@shape(".c")
def forks_with_hooks(count: int) -> Iterator[str]:
    for i in range(count):
        yield f"MUTEX(m{i}); static void end{i}(void) {{ UNDER(m{i}, ); }}"
        yield f"static void reset{i}(void) {{ pthread_mutex_init(&m{i}, 0); }}"
        yield f"void start{i}(void) {{ atexit(end{i}); pthread_atfork(0, 0, reset{i}); if (!fork()) exit(0); }}"
    yield "static void reset(void) { pthread_mutex_init(&log_mutex, 0); }"
    yield "void start(void) { pthread_atfork(0, 0, reset); }"


@shape(".c")
def locks_in_order(count: int) -> Iterator[str]:
    yield from (f"MUTEX(m{i});" for i in range(count))
    for i in range(count):
        yield f"void both{i}(void) {{ UNDER(m{i}, UNDER(m{(i + 1) % count}, )); }}"
        yield f"void after{i}(void) {{ UNDER(mutex, UNDER(m{i}, )); }}"
        yield f"void before{i}(void) {{ UNDER(m{i}, UNDER(mutex, )); }}"


@shape(".c")
def leaks_and_relocks(count: int) -> Iterator[str]:
    for i in range(count):
        yield f"int leak{i}(int bad) {{ UNDER(mutex, if (bad) return 1); return 0; }}"
        yield f"void again{i}(void) {{ UNDER(log_mutex, flush_log()); }}"


@shape(".cpp")
def throws(count: int) -> Iterator[str]:
    for i in range(count):
        yield f"struct Error{i} {{}}; int check{i}(int bad) {{ if (bad) throw Error{i}(); return 0; }}"
        yield f"struct Owner{i} {{ int bad; ~Owner{i}() {{ check{i}(bad); }} }} owner{i};"
        yield f'extern "C" int call{i}(int bad) {{ return check{i}(bad); }} int first{i} = check{i}(rand());'


@shape(".c")
def calls_in_a_chain(count: int) -> Iterator[str]:
    yield "void step0(int bad) { FAIL; }"
    for i in range(count):
        yield f"void step{i + 1}(int bad) {{ UNDER(mutex, ); step{i}(bad); }}"
    yield f"void use(int bad) {{ UNDER(log_mutex, step{count}(bad)); }}"


@shape(".c")
def fields(count: int) -> Iterator[str]:
    yield "struct Hub {" + "".join(f"pthread_mutex_t m{i}; int n{i};" for i in range(count)) + "} hub;"
    for i in range(count):
        yield f"void use{i}(struct Hub *h, int bad) {{ UNDER(h->m{i}, h->n{i}++; FAIL); }}"
    yield "static void end(void) {" + "".join(f"UNDER(hub.m{i}, hub.n{i} = 0);" for i in range(count)) + "}"
    yield "void start(void) { atexit(end); }"


@shape(".c")
def leftovers(count: int) -> Iterator[str]:
    for i in range(count):
        yield f"static pthread_key_t key{i}; static void drop{i}(void *value) {{ free(value); }}"
        yield f"static void *serve{i}(void *unused) {{ for (;;) pause(); }} static void handle{i}(int number) {{}}"
        yield f"void start{i}(void *value) {{ pthread_t thread; pthread_create(&thread, NULL, serve{i}, NULL);"
        yield f"pthread_key_create(&key{i}, drop{i}); pthread_setspecific(key{i}, value); signal(SIGHUP, handle{i}); }}"


@shape(".c", 50)
def programs(count: int) -> Iterator[str]:
    for i in range(count):
        yield NEXT_PROGRAM
        yield "void open_log(void), write_log(int bad); static void end(void) { write_log(0); }"
        yield f"int main(int count, char **words) {{ open_log(); atexit(end); write_log(count > {i}); }}"


def sources(name: str, count: int) -> dict[str, str]:
    """The text of each source, by its name. The first is the library."""
    chosen = SHAPES[name]
    texts = "\n".join([PRELUDE, *chosen.lines(count), ""]).split(NEXT_PROGRAM)
    return {f"source{i}{chosen.suffix}": ("int atexit(void (*)(void));" if i else "") + text
            for i, text in enumerate(texts)}
