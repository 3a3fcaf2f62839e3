"""The built-in rows for libraries other than the standard ones, which each test declares for itself.

A line that ends in a rule's name must get that finding, and no other may.
"""
import re

from support import ProjectTest

RULES = "-all,self-deadlock,exit-deadlock,lock-leak,join-deadlock,throwing-dealloc,driver-after-exit"

# A lock's take, attempt and release, the attempt's test for success, and whether its holder can take it again.
C_LOCKS = [
    ("g_mutex_lock", "g_mutex_trylock", "g_mutex_unlock", "!= 0", False),
    ("g_rec_mutex_lock", "g_rec_mutex_trylock", "g_rec_mutex_unlock", "!= 0", True),
    ("g_rw_lock_reader_lock", "g_rw_lock_reader_trylock", "g_rw_lock_reader_unlock", "!= 0", True),
    ("g_rw_lock_writer_lock", "g_rw_lock_writer_trylock", "g_rw_lock_writer_unlock", "!= 0", True),
    ("uv_mutex_lock", "uv_mutex_trylock", "uv_mutex_unlock", "== 0", False),
    ("uv_rwlock_rdlock", "uv_rwlock_tryrdlock", "uv_rwlock_rdunlock", "== 0", True),
    ("uv_rwlock_wrlock", "uv_rwlock_trywrlock", "uv_rwlock_wrunlock", "== 0", False),
    ("apr_thread_mutex_lock", "apr_thread_mutex_trylock", "apr_thread_mutex_unlock", "== 0", False),
    ("apr_thread_rwlock_rdlock", "apr_thread_rwlock_tryrdlock", "apr_thread_rwlock_unlock", "== 0", True),
    ("apr_thread_rwlock_wrlock", "apr_thread_rwlock_trywrlock", "apr_thread_rwlock_unlock", "== 0", False),
    ("PR_Lock", None, "PR_Unlock", None, False),
    ("PR_EnterMonitor", None, "PR_ExitMonitor", None, True),
    ("PR_RWLock_Rlock", None, "PR_RWLock_Unlock", None, True),
    ("sqlite3_mutex_enter", "sqlite3_mutex_try", "sqlite3_mutex_leave", "== 0", False),
    ("SDL_LockMutex", None, "SDL_UnlockMutex", None, True),
    ("SDL_LockRWLockForWriting", "SDL_TryLockRWLockForWriting", "SDL_UnlockRWLock", "!= 0", False),
    ("SDL_LockRWLockForReading", "SDL_TryLockRWLockForReading", "SDL_UnlockRWLock", "!= 0", True),
    ("flockfile", "ftrylockfile", "funlockfile", "== 0", True),
]

# The same for a class. An attempt succeeds with true.
CXX_LOCKS = [
    ("QBasicMutex", "lock", "tryLock", "unlock", False),
    ("QRecursiveMutex", "lock", "tryLock", "unlock", True),
    ("QReadWriteLock", "lockForWrite", "tryLockForWrite", "unlock", False),
    ("QBasicReadWriteLock", "lockForRead", "tryLockForRead", "unlock", True),
    ("tbb::detail::d1::spin_mutex", "lock", "try_lock", "unlock", False),
    ("tbb::detail::d1::rw_mutex", "lock_shared", "try_lock_shared", "unlock_shared", True),
    ("boost::shared_mutex", "lock", "try_lock", "unlock", False),
    ("boost::recursive_mutex", "lock", "try_lock", "unlock", True),
    ("boost::interprocess::interprocess_mutex", "lock", "timed_lock", "unlock", False),
    ("boost::interprocess::named_recursive_mutex", "lock", "try_lock", "unlock", True),
    ("boost::interprocess::named_sharable_mutex", "lock_sharable", "try_lock_sharable", "unlock_sharable", True),
    ("absl::Mutex", "Lock", "TryLock", "Unlock", False),
    ("folly::SharedMutexImpl", "lock_shared", "try_lock_shared", "unlock_shared", True),
    ("folly::SpinLock", "lock", "try_lock", "unlock", False),
    ("Poco::Mutex", "lock", None, "unlock", True),
    ("Poco::FastMutex", "lock", None, "unlock", False),
]

KINDS_OF_MUTEX = """\
typedef struct mutex mutex;
int apr_thread_mutex_create(mutex **, unsigned, void *), apr_thread_mutex_lock(mutex *), uv_mutex_init(int *);
int uv_mutex_init_recursive(int *);
mutex *sqlite3_mutex_alloc(int), *sqlite3_db_mutex(void *);
void uv_mutex_lock(int *), sqlite3_mutex_enter(mutex *), sqlite3_mutex_leave(mutex *);

static struct { mutex *nested; } table;
static mutex *plain, *wrapped, *copied, *fast, *recursive, *made;
static int uv_plain, uv_recursive;
static void create(mutex **place, unsigned flags) { apr_thread_mutex_create(place, flags, 0); }
static mutex *make(void) { return sqlite3_mutex_alloc(1); }
void set_up(void) {
    mutex *local;
    apr_thread_mutex_create(&table.nested, 1, 0);
    apr_thread_mutex_create(&local, 1, 0);
    copied = local;
    create(&plain, 0);
    create(&wrapped, 1);
    fast = sqlite3_mutex_alloc(0);
    recursive = sqlite3_mutex_alloc(1);
    made = make();
    uv_mutex_init(&uv_plain);
    uv_mutex_init_recursive(&uv_recursive);
}
#define TWICE(take, lock) take(lock); take(lock)
void apr_plain(void) { TWICE(apr_thread_mutex_lock, plain); } // self-deadlock
void apr_nested(void) { TWICE(apr_thread_mutex_lock, table.nested); }
void apr_wrapped(void) { TWICE(apr_thread_mutex_lock, wrapped); }
void apr_copied(void) { TWICE(apr_thread_mutex_lock, copied); }
void uv_default(void) { TWICE(uv_mutex_lock, &uv_plain); } // self-deadlock
void uv_nested(void) { TWICE(uv_mutex_lock, &uv_recursive); }
void sqlite_fast(void) { TWICE(sqlite3_mutex_enter, fast); } // self-deadlock
void sqlite_recursive(void) { TWICE(sqlite3_mutex_enter, recursive); }
void sqlite_made(void) { TWICE(sqlite3_mutex_enter, made); }
void sqlite_null(void) { TWICE(sqlite3_mutex_enter, 0); }
void sqlite_static(void) { TWICE(sqlite3_mutex_enter, sqlite3_mutex_alloc(8)); } // self-deadlock
void sqlite_statics(void) { sqlite3_mutex_enter(sqlite3_mutex_alloc(8)); sqlite3_mutex_enter(sqlite3_mutex_alloc(9)); }
void sqlite_db(void *db) { TWICE(sqlite3_mutex_enter, sqlite3_db_mutex(db)); }
int busy(void);
void sqlite_leak(void *db) {
    sqlite3_mutex_enter(sqlite3_db_mutex(db));
    if (busy()) return; // lock-leak
    sqlite3_mutex_leave(sqlite3_db_mutex(db));
}
"""

ODD_LOCKS = """\
int PyThread_acquire_lock(void *, int), AO_test_and_set_acquire(volatile char *), busy(void);
void PyThread_release_lock(void *);
static int python;
void waits(void) { PyThread_acquire_lock(&python, 1); PyThread_acquire_lock(&python, 1); } // self-deadlock
void tries(void) { PyThread_acquire_lock(&python, 1); PyThread_acquire_lock(&python, 0); }
void fails(void) { if (!PyThread_acquire_lock(&python, 0)) PyThread_acquire_lock(&python, 1); }
void frees(void) { PyThread_acquire_lock(&python, 1); PyThread_release_lock(&python); fails(); }

static volatile char flag;
static void spin(void) { while (AO_test_and_set_acquire(&flag) == 1) {} }
void spins_twice(void) { spin(); spin(); } // self-deadlock
void cleared(void) { spin(); flag = 0; spin(); flag = 0; }

typedef const struct JNINativeInterface_ *JNIEnv;
struct JNINativeInterface_ { int (*MonitorEnter)(JNIEnv *, void *), (*MonitorExit)(JNIEnv *, void *); };
void monitor(JNIEnv *env, void *object) {
    if ((*env)->MonitorEnter(env, object) != 0) return;
    (*env)->MonitorEnter(env, object);
    (*env)->MonitorExit(env, object);
    if (busy()) return; // lock-leak
    (*env)->MonitorExit(env, object);
}
"""

SDL_ATTEMPT = """\
#include <sdl.h>
int busy(void);
void balanced(Mutex *m) { if (SDL_TryLockMutex(m) != SUCCESS) return; SDL_UnlockMutex(m); }
void leaks(Mutex *m) {
    if (SDL_TryLockMutex(m) != SUCCESS) return;
    if (busy()) return; // lock-leak
    SDL_UnlockMutex(m);
}
"""

GUARDS = """\
struct QMutex { enum RecursionMode { NonRecursive, Recursive }; QMutex(RecursionMode = NonRecursive); void lock(); };
struct QRecursiveMutex { QRecursiveMutex(); };
struct QReadWriteLock { int state; };
template <class M> struct QMutexLocker { QMutexLocker(M *); ~QMutexLocker(); void unlock(), relock(); };
struct QReadLocker { QReadLocker(QReadWriteLock *); ~QReadLocker(); };
struct QWriteLocker { QWriteLocker(QReadWriteLock *); ~QWriteLocker(); };
static QMutex m, old_style(QMutex::Recursive);
static QRecursiveMutex nested;
static QReadWriteLock table;
static void use() { QMutexLocker h(&m); }
void held() { QMutexLocker h(&m); use(); } // self-deadlock
void ended() { use(); use(); }
void unlocked() { QMutexLocker h(&m); h.unlock(); use(); }
void relocked() { QMutexLocker h(&m); h.unlock(); h.relock(); use(); } // self-deadlock
void released_once() { { QMutexLocker h(&m); h.unlock(); m.lock(); } use(); } // self-deadlock
void null() { QMutexLocker<QMutex> a(nullptr), b(nullptr); }
void recursive() { QMutexLocker a(&nested), b(&nested); QMutexLocker c(&old_style), d(&old_style); }
void readers() { QReadLocker a(&table), b(&table); }
void upgrade() { QReadLocker a(&table); QWriteLocker b(&table); } // self-deadlock

namespace tbb::detail::d1 {
struct queuing_rw_mutex {
    struct scoped_lock {
        scoped_lock();
        scoped_lock(queuing_rw_mutex &, bool write = true);
        ~scoped_lock();
        bool try_acquire(queuing_rw_mutex &, bool write = true);
        void release();
    };
};
}
using Queued = tbb::detail::d1::queuing_rw_mutex::scoped_lock;
static tbb::detail::d1::queuing_rw_mutex queue;
static void write() { Queued h(queue); }
void read_twice() { Queued a(queue, false), b(queue, false); }
void read_and_write() { Queued a(queue, false); write(); } // self-deadlock
void given_back() { Queued a(queue); a.release(); write(); write(); }
void got() { Queued a; if (a.try_acquire(queue)) write(); } // self-deadlock
void refused() { { Queued a; if (!a.try_acquire(queue)) write(); } write(); }

namespace boost { struct shared_mutex { void lock(), lock_shared(), unlock_and_lock_shared(); }; }
void downgraded(boost::shared_mutex &s) { s.lock(); s.unlock_and_lock_shared(); s.lock_shared(); }
"""

THREADS = """\
extern "C" {
void g_mutex_lock(int *), g_mutex_unlock(int *), *g_thread_new(const char *, void *(*)(void *), void *);
void *g_thread_join(void *), uv_once(int *, void (*)());
int uv_thread_create(long *, void *(*)(void *), void *), uv_thread_join(long *);
}
namespace boost { struct thread { template <class F> explicit thread(F); void join(); }; }
static int m, started;
static void use() { g_mutex_lock(&m); g_mutex_unlock(&m); }
static void *work(void *) { use(); return nullptr; }
void glib() { void *t = g_thread_new("", work, 0); g_mutex_lock(&m); g_thread_join(t); } // join-deadlock
void libuv() { long t; uv_thread_create(&t, work, 0); g_mutex_lock(&m); uv_thread_join(&t); } // join-deadlock
void boosted() { boost::thread t(use); g_mutex_lock(&m); t.join(); } // join-deadlock
void once() { g_mutex_lock(&m); uv_once(&started, use); } // self-deadlock
"""

UNDER_LOCK = """\
#include <pthread.h>
#include <stdlib.h>
static pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;
static void tidy(void) { pthread_mutex_lock(&m); pthread_mutex_unlock(&m); }
#define LOCKED(call) pthread_mutex_lock(&m); call; pthread_mutex_unlock(&m)
"""

EXITS = UNDER_LOCK + """\
#include <argp.h>
extern "C" {
void *g_option_context_new(const char *), g_option_context_add_group(void *, void *), *initscr(), *newterm();
void g_option_context_set_help_enabled(void *, int), g_option_context_parse(void *), MPI_Abort(int, int);
void Py_Exit(int), PyErr_Print(), PyRun_SimpleStringFlags(const char *, void *), Py_FatalError(const char *);
void Tcl_Exit(int), jpeg_read_header(void *, int);
}
namespace gflags { void ParseCommandLineFlags(int *, char ***, bool); }
void start() { atexit(tidy); }
void argp_default(char **v) { LOCKED(argp_parse(0, 1, v, ARGP_NO_ERRS, 0, 0)); } // exit-deadlock
void argp_told(char **v) { LOCKED(argp_parse(0, 1, v, ARGP_NO_EXIT | ARGP_IN_ORDER, 0, 0)); }
void argp_bad(argp_state *s) { LOCKED(argp_error(s, "bad")); } // exit-deadlock
void argp_fatal(argp_state *s) { LOCKED(argp_failure(s, 1, 0, "bad")); } // exit-deadlock
void argp_warning(argp_state *s) { LOCKED(argp_failure(s, 0, 0, "odd")); }
void help() { void *c = g_option_context_new(""); LOCKED(g_option_context_parse(c)); } // exit-deadlock
void no_help() {
    void *c = g_option_context_new("");
    g_option_context_set_help_enabled(c, 0);
    g_option_context_add_group(c, 0);
    LOCKED(g_option_context_parse(c));
}
void flags(int n, char **v) { LOCKED(gflags::ParseCommandLineFlags(&n, &v, true)); } // exit-deadlock
void screen() { LOCKED(initscr()); } // exit-deadlock
void terminal() { LOCKED(newterm()); }
void job() { LOCKED(MPI_Abort(0, 1)); } // exit-deadlock
void python() { LOCKED(Py_Exit(1)); } // exit-deadlock
void printed() { LOCKED(PyErr_Print()); } // exit-deadlock
void script(char *s) { LOCKED(PyRun_SimpleStringFlags(s, 0)); } // exit-deadlock
void fatal() { LOCKED(Py_FatalError("")); }
void tcl() { LOCKED(Tcl_Exit(1)); } // exit-deadlock
void picture(void *p) { LOCKED(jpeg_read_header(p, 1)); } // exit-deadlock
"""

OWN_JPEG_HANDLER = UNDER_LOCK + """\
struct jpeg_error_mgr { void (*error_exit)(void *); };
void jpeg_read_header(void *, int), recover(void *);
void start(struct jpeg_error_mgr *errors) { atexit(tidy); errors->error_exit = recover; }
void picture(void *p) { LOCKED(jpeg_read_header(p, 1)); }
"""

HOOKS = UNDER_LOCK + """\
void Py_AtExit(void (*)(void)), Py_Exit(int), Py_Finalize(void), Tcl_Exit(int), Tcl_Finalize(void);
void Tcl_CreateExitHandler(void (*)(void), void *);
static void other(void) {}
void start(void) { REGISTER(tidy); REGISTER(other); }
void plain(void) { LOCKED(exit(1)); }
void python_exit(void) { LOCKED(Py_Exit(1)); } // python
void python_end(void) { LOCKED(Py_Finalize()); } // python
void tcl_exit(void) { LOCKED(Tcl_Exit(1)); } // tcl
void tcl_end(void) { LOCKED(Tcl_Finalize()); } // tcl
"""

THROWS_AND_DRIVERS = """\
#include <stdexcept>
#include <system_error>
namespace boost::filesystem {
struct path {};
void remove_all(const path &), remove_all(const path &, std::error_code &);
}
namespace fmt { inline void print(const char *) {} inline void format(const char *) { throw 1; } }
namespace fs = boost::filesystem;
struct Remove { fs::path p; ~Remove(); };
Remove::~Remove() { fs::remove_all(p); } // throwing-dealloc
struct Quiet { fs::path p; ~Quiet(); };
Quiet::~Quiet() { std::error_code e; fs::remove_all(p, e); }
struct Caught { fs::path p; ~Caught(); };
Caught::~Caught() { try { fs::remove_all(p); fmt::print(""); } catch (std::runtime_error &) {} }
struct Print { ~Print(); };
Print::~Print() { fmt::print("bye"); } // throwing-dealloc
struct Format { ~Format(); };
Format::~Format() { fmt::format("bye"); }

extern "C" int ncclCommDestroy(void *), cudnnDestroy(void *), cublasDestroy_v2(void *);
static struct Peers { void *p; ~Peers() { if (ncclCommDestroy(p) == 4) p = 0; } } peers; // driver-after-exit
static struct Net { void *p; ~Net() { cudnnDestroy(p); } } net; // driver-after-exit
static struct Blas { void *p; ~Blas() { cublasDestroy_v2(p); } } blas; // driver-after-exit
"""


def uses_of_lock(number, take, attempt, release, can_take_again):
    """Functions that take one lock in each way. `attempt` is true if it succeeded, or None."""
    twice = "" if can_take_again else " // self-deadlock"
    text = (f"void twice{number}(void) {{ {take}; {take}; }}{twice}\n"
            f"void in_turn{number}(void) {{ {take}; {release}; {take}; }}\n"
            f"void leak{number}(void) {{ {take}; if (busy()) return; {release}; }} // lock-leak\n")
    if attempt:
        text += (f"void got{number}(void) {{ if (!({attempt}) || busy()) return; {release}; }} // lock-leak\n"
                 f"void refused{number}(void) {{ if (!({attempt})) return; {release}; }}\n")
    return text


class LibraryModelsTest(ProjectTest):
    maxDiff = None

    def check(self, name, source, *flags):
        self.project({name: source}, flags)
        lines = source.splitlines()
        expected = [(mark[1], line) for line in lines if (mark := re.search(r"// ([a-z]+-[a-z-]+)$", line))]
        found = self.findings("--strict", "--rule", RULES, "--fail-level", "warning", status=1 if expected else 0)
        self.assertCountEqual([(rule, lines[number - 1]) for rule, _, number in found], expected)

    def test_locks_in_c(self):
        source = "int busy(void);\n"
        for number, (take, attempt, release, success, again) in enumerate(C_LOCKS):
            source += "".join(f"int {name}(int *);\n" for name in (take, attempt, release) if name)
            source += f"static int m{number};\n"
            call = f"(&m{number})"
            source += uses_of_lock(number, take + call, attempt and f"{attempt}{call} {success}", release + call, again)
        self.check("uses.c", source)

    def test_locks_in_cxx(self):
        source = "int busy();\n"
        for number, (name, take, attempt, release, again) in enumerate(CXX_LOCKS):
            space, _, short = name.rpartition("::")
            declared = f"struct {short} {{ void {take}(), {release}(); bool {attempt or 'unused'}(); }};"
            source += f"namespace {space} {{ {declared} }}\n" if space else declared + "\n"
            source += f"extern {name} m{number};\n"
            on = f"m{number}."
            source += uses_of_lock(number, f"{on}{take}()", attempt and f"{on}{attempt}()", f"{on}{release}()", again)
        self.check("uses.cpp", source, "-std=c++17")

    def test_a_mutex_is_recursive_if_it_was_made_so(self):
        self.check("uses.c", KINDS_OF_MUTEX)

    def test_locks_with_a_flag_a_spin_or_a_table(self):
        self.check("uses.c", ODD_LOCKS)

    def test_each_version_of_sdl_has_its_own_result(self):
        for name, success in (("SDL_mutex", 0), ("SDL_Mutex", 1)):
            self.write({"system/sdl.h": f"typedef struct {name} Mutex;\nenum {{ SUCCESS = {success} }};\n"
                                        "int SDL_TryLockMutex(Mutex *), SDL_UnlockMutex(Mutex *);\n"})
            self.check("uses.c", SDL_ATTEMPT, "-isystem", str(self.root / "system"))

    def test_guards_without_bodies(self):
        self.check("uses.cpp", GUARDS, "-std=c++17")

    def test_threads(self):
        self.check("uses.cpp", THREADS)

    def test_exits(self):
        self.check("uses.cpp", EXITS)

    def test_an_exit_is_unproven_once_its_handler_is_replaced(self):
        self.check("uses.c", OWN_JPEG_HANDLER)
        found = self.findings("--unproven", "--rule", RULES, status=0)
        self.assertEqual([rule for rule, _, _ in found], ["exit-deadlock"])

    def test_an_interpreter_runs_its_own_handlers(self):
        for mark, register in (("python", "Py_AtExit(f)"), ("tcl", "Tcl_CreateExitHandler(f, 0)")):
            self.check("uses.c", HOOKS.replace(f"// {mark}", "// self-deadlock"), f"-DREGISTER(f)={register}")

    def test_a_handler_that_another_file_adds_is_seen_by_a_warm_run(self):
        ending = HOOKS.replace("static void tidy", "void tidy")
        adding = "void tidy(void), Py_AtExit(void (*)(void));\nvoid add(void) { %s; }\n"
        for call, count in (("", 0), ("Py_AtExit(tidy)", 2), ("", 0)):
            self.project({"end.c": ending, "add.c": adding % call}, ["-DREGISTER(f)="])
            self.assertEqual(len(self.findings("--rule", RULES)), count)

    def test_throws_and_drivers(self):
        self.check("uses.cpp", THROWS_AND_DRIVERS, "-std=c++17")
