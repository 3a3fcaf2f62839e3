"""What the graph's views hold, as a plain SQLite client sees it. test_views_current.py has when they hold it."""
import json

from viewing import ViewTest

CALLS = {
    "shapes.cpp": """\
        #include <algorithm>
        #include <functional>
        #include <memory>
        #include <pthread.h>
        #include <stdlib.h>
        struct Shape { virtual void draw() = 0; virtual ~Shape() {} };
        struct Disc : Shape { void draw() override {} } disc;
        struct Box : Shape { void draw() override {} } box;
        namespace { struct Unmade : Shape { void draw() override {} }; }
        struct File { File() {} ~File() {} };
        void show(Shape &shape) { shape.draw(); }
        void quit() { exit(1); }
        void rest() {}
        void (*hook)() = quit;
        void call_hook() { hook(); }
        void local() { File file; }
        void owned(File *file) { std::unique_ptr<File> owner(file); }
        void shared(std::shared_ptr<File> &file) { file.reset(); }
        std::function<void()> listener = rest;
        void notify() { listener(); }
        void once(pthread_once_t *control) { pthread_once(control, rest); }
        void sort(int *all) { std::sort(all, all + 9, [](int a, int b) { return a < b; }); }
        void unknown(void (*given)(int)) { given(1); }
        void put(int) { quit(); }
        void put(const char *) { rest(); }
        static void helper() { rest(); }
        void first() { helper(); }
        """,
    "other.cpp": "void quit();\nstatic void helper() { quit(); }\nvoid second() { helper(); }\n",
}

LOCKS = """\
    #include <atomic>
    #include <condition_variable>
    #include <mutex>
    #include <semaphore.h>
    #include <shared_mutex>
    std::mutex a, b;
    std::shared_mutex table;
    std::condition_variable ready;
    void before(), during(), after();
    void guarded() {
        before();
        { std::lock_guard<std::mutex> hold(a); during(); } after();
    }
    void both() { std::scoped_lock hold(a, b); }
    void tries() { std::unique_lock<std::mutex> hold(a, std::try_to_lock); }
    void reads() { std::shared_lock<std::shared_mutex> hold(table); }
    void waits(std::unique_lock<std::mutex> &hold) { ready.wait(hold); }
    void enter(std::mutex *lock) { if (!lock->try_lock()) lock->lock(); }
    void leave(std::mutex *lock) { lock->unlock(); }
    void begin() { enter(&b); }
    void end() { leave(&b); }
    std::atomic_flag word;
    void spins() { while (word.test_and_set()) {} during(); word.clear(); }
    std::atomic<bool> seen;
    void flags() { if (!seen.exchange(true)) during(); }
    sem_t event;
    void signals() { sem_init(&event, 0, 0); sem_post(&event); }
    void awaits() { sem_wait(&event); }
    struct Pool { std::mutex mutex; void grow() { std::lock_guard<std::mutex> hold(mutex); } } pool;
    void grows() { pool.grow(); }
    void bump(std::mutex &lock) { std::lock_guard<std::mutex> hold(lock); }
    void bumps() { bump(a); }
    """

EFFECTS = """\
    #include <pthread.h>
    #include <stdlib.h>
    struct Error {};
    struct Timeout : Error {};
    pthread_mutex_t mutex;
    pthread_cond_t ready;
    void log(int is_fatal) { if (is_fatal) exit(1); }
    void inform() { log(0); }
    void die() { log(1); }
    void crash() { abort(); }
    void fail() { throw Timeout(); }
    void passes() { fail(); }
    void catches() { try { fail(); } catch (const Error &) {} }
    void misses() { try { fail(); } catch (int) {} }
    void rethrows() { try { fail(); } catch (...) { throw; } }
    void stops() noexcept { fail(); }
    void odd(int); void even(int n) { if (n) odd(n - 1); else fail(); }
    void odd(int n) { even(n); }
    void quiet(int); void loud(int n) { if (n) quiet(n - 1); else fail(); }
    void quiet(int n) { try { loud(n); } catch (...) {} }
    void *work(void *) { pthread_cond_wait(&ready, &mutex); return 0; }
    void runs() { pthread_t thread; pthread_create(&thread, 0, work, 0); pthread_join(thread, 0); }
    void locks() { pthread_mutex_lock(&mutex); pthread_mutex_unlock(&mutex); }
    void outer() { runs(); work(0); locks(); }
    void each(void (*visit)()) { visit(); }
    void visits() { each(die); }
    """
EXPECTED_EFFECTS = {
    ("log", "exit", "exit", 1), ("die", "exit", "exit", 0), ("each", "exit", "exit", 0), ("visits", "exit", "exit", 0),
    ("fail", "throw", "Timeout", 1),
    *((name, "throw", "Timeout", 0) for name in ("passes", "misses", "rethrows", "even", "odd", "loud")),
    ("locks", "lock", "mutex", 1), ("work", "lock", "mutex", 1), ("work", "wait", "ready", 1),
    ("runs", "join", "work", 1),
    ("outer", "lock", "mutex", 0), ("outer", "wait", "ready", 0), ("outer", "join", "work", 0)}

RUNTIME = {
    "device.hpp": """\
        #include <mutex>
        struct Device { virtual void build() = 0; void moduleFor(), release(); std::mutex mutex; };
        """,
    "device.cpp": """\
        #include "device.hpp"
        void prepare();
        void Device::moduleFor() {
            std::lock_guard<std::mutex> hold(mutex);
            prepare(), build();
        }
        void Device::release() { std::lock_guard<std::mutex> hold(mutex); }
        """,
    "opencl.cpp": """\
        #include "device.hpp"
        extern "C" int clBuildProgram(void *, unsigned, void *const *, const char *, void (*)(void *, void *), void *);
        struct OpenClDevice : Device {
            void build() override { clBuildProgram(this, 0, nullptr, "", nullptr, nullptr); }
        };
        Device *openDevice() { return new OpenClDevice; }
        """,
    "driver.cpp": """\
        #include "device.hpp"
        Device *openDevice(), *device;
        static std::once_flag stopped;
        static void stop() { device->release(); }
        __attribute__((destructor)) static void unload() { std::call_once(stopped, stop); }
        void launch() { (device = openDevice())->moduleFor(); }
        """,
}

# Each call on the way from a lock to an exit, and from an exit handler to that lock.
RETRACE = """\
WITH RECURSIVE
    wanted(name) AS (VALUES ('Device::mutex')),
    takes AS (SELECT * FROM lock_sites WHERE (lock IN wanted OR variable IN wanted) AND action = 'take'),
    takers(id) AS (SELECT function_id FROM takes UNION SELECT caller_id FROM edges JOIN takers ON callee_id = id),
    exiters(id) AS (SELECT function_id FROM effects WHERE kind = 'exit'
                    UNION SELECT id FROM nodes WHERE name IN (SELECT subject FROM effects WHERE kind = 'exit')),
    chain(part, step, function, kind, target, id, file, line) AS (
        SELECT 'holding', 1, caller, kind, callee, callee_id, file, line
        FROM held_calls WHERE (lock IN wanted OR variable IN wanted) AND callee_id IN exiters
        UNION
        SELECT 'at exit', 0, function, 'handler', phase, function_id, file, line
        FROM exit_handlers WHERE function_id IN takers
        UNION
        SELECT part, step + 1, caller, e.kind, callee, callee_id, e.file, e.line
        FROM chain JOIN edges e ON caller_id = id
        WHERE step < 20 AND iif(part = 'holding', callee_id IN exiters, callee_id IN takers))
SELECT part, min(step) AS step, function, kind, target, file, line FROM (
    SELECT part, step, function, kind, target, file, line FROM chain
    UNION ALL
    SELECT part, iif(part = 'holding', 0, step + 1), t.function, action, (SELECT name FROM wanted), t.file, t.line
    FROM chain c JOIN takes t ON iif(part = 'at exit', function_id = id, step = 1 AND t.function = c.function
        AND t.line = (SELECT max(line) FROM takes WHERE function = c.function AND line <= c.line)))
GROUP BY part, function, kind, target, file, line ORDER BY part DESC, step, file, line;
"""


class Edges(ViewTest):
    def test_each_kind_of_call_leads_to_what_it_runs(self):
        self.check(CALLS)
        found = self.rows("""SELECT caller, callee, kind, edges.line, targets, is_guess, through
                             FROM edges JOIN nodes ON id = callee_id
                             WHERE edges.file = 'shapes.cpp' AND edges.line BETWEEN 11 AND 23
                                 AND callee NOT LIKE 'std::%' AND callee NOT LIKE 'pthread%'""")
        self.assertCountEqual(found, [
            ("show", "Disc::draw", "virtual", 11, 2, 1, None),
            ("show", "Box::draw", "virtual", 11, 2, 1, None),
            ("quit", "exit", "direct", 12, 1, 0, None),
            ("call_hook", "quit", "pointer", 15, 1, 0, None),
            ("local", "File::File", "direct", 16, 1, 0, None),
            ("local", "File::~File", "implicit", 16, 1, 0, None),
            ("owned", "File::~File", "implicit", 17, 1, 0, "std::unique_ptr::~unique_ptr"),
            ("shared", "File::~File", "implicit", 18, 1, 0, "std::__shared_ptr::reset"),
            ("notify", "rest", "pointer", 20, 1, 0, "std::function::operator()"),
            ("once", "rest", "pointer", 21, 1, 0, "pthread_once"),
            ("sort", "sort::(lambda)::operator()", "implicit", 22, 1, 0, "std::sort"),
            ("unknown", "(unknown)", "pointer", 23, 0, 0, None)])

        namesakes = self.rows("""SELECT name, signature, nodes.file, nodes.line, callee
                                 FROM nodes JOIN edges ON caller_id = id WHERE name IN ('put', 'helper')""")
        self.assertCountEqual(namesakes, [
            ("put", "(int)", "shapes.cpp", 24, "quit"), ("put", "(const char *)", "shapes.cpp", 25, "rest"),
            ("helper", "()", "shapes.cpp", 26, "rest"), ("helper", "()", "other.cpp", 2, "quit")])
        self.assertCountEqual(self.rows("SELECT DISTINCT name, file, line FROM nodes WHERE origin = 'project'"),
                              self.rows("SELECT DISTINCT name, file, line FROM functions"))

    def test_a_librarys_header_leads_on_to_its_outside_functions(self):
        self.write({"sdk/gpu.h": "int gpuFinish(int);\nstatic inline void finish(void) { gpuFinish(0); }\n"})
        self.check({"main.c": "#include <gpu.h>\nvoid sync_all(void) { finish(); }\n"}, ["-isystem", "../sdk"])
        self.assertCountEqual(self.rows("SELECT caller, callee, through FROM edges"),
                              [("sync_all", "finish", None), ("sync_all", "gpuFinish", "finish")])

    def test_wide_calls_have_every_edge_and_share_their_rows(self):
        targets = "".join(f"static void t{i}(void) {{}}\n" for i in range(100))
        table = "void (*table[])(void) = {" + ", ".join(f"t{i}" for i in range(100)) + "};\n"
        self.check({"wide.c": targets + table + "".join(f"void c{i}(int n) {{ table[n](); }}\n" for i in range(100))})
        self.assertEqual(self.rows("SELECT count(*), min(targets), min(is_guess) FROM edges"), [(10000, 100, 1)])
        self.assertEqual(self.rows("SELECT count(*) FROM graph_targets WHERE callee"), [(100,)])

    def test_a_pointer_with_more_targets_than_are_followed_says_so(self):
        givers = "".join(f"static void t{i}(void) {{}} void g{i}(void) {{ keep(t{i}); }}\n" for i in range(200))
        self.check({"wide.c": "static void (*kept)(void);\nstatic void keep(void (*f)(void)) { kept = f; }\n"
                              "void call(void) { kept(); }\n" + givers})
        callees = [name for name, in self.rows("SELECT callee FROM edges WHERE caller = 'call'")]
        self.assertLess(len(callees), 200)
        self.assertIn("(unknown)", callees)


class Locks(ViewTest):
    def test_guards_wrappers_and_home_made_locks_are_sites(self):
        self.check({"locks.cpp": LOCKS}, ["-std=c++17"])
        sites = self.rows("""SELECT function, lock, group_concat(action) FROM
                             (SELECT * FROM lock_sites ORDER BY action) GROUP BY function, lock""")
        self.assertCountEqual(sites, [
            ("guarded", "a", "release,take"), ("both", "a", "release,take"), ("both", "b", "release,take"),
            ("tries", "a", "release,try"), ("reads", "table", "release,take"), ("waits", "a lock", "release,take"),
            ("enter", "a lock", "take,try"), ("leave", "a lock", "release"), ("begin", "b", "take"),
            ("end", "b", "release"), ("spins", "word", "release,take"), ("Pool::grow", "Pool::mutex", "release,take"),
            ("bump", "a lock", "release,take"), ("bumps", "a", "take")])
        self.assertEqual(self.rows("SELECT DISTINCT lock FROM lock_sites WHERE is_shared"), [("table",)])
        self.assertEqual(self.rows("SELECT file, line, through FROM lock_sites WHERE function = 'begin'"),
                         [("locks.cpp", 20, "enter")])
        self.assertEqual(self.rows("SELECT lock, callee, line FROM held_calls WHERE caller = 'guarded'"),
                         [("a", "during", 12)])
        self.assertEqual(self.rows("SELECT subject FROM effects WHERE function = 'grows'"), [("Pool::mutex",)])

    def test_a_query_retraces_a_lock_that_is_held_across_a_drivers_compiler(self):
        self.check(RUNTIME)
        self.assertEqual(self.rows(RETRACE), [
            ("holding", 0, "Device::moduleFor", "take", "Device::mutex", "device.cpp", 4),
            ("holding", 1, "Device::moduleFor", "virtual", "OpenClDevice::build", "device.cpp", 5),
            ("holding", 2, "OpenClDevice::build", "direct", "clBuildProgram", "opencl.cpp", 4),
            ("at exit", 0, "unload", "handler", "destructor attribute", "driver.cpp", 5),
            ("at exit", 1, "unload", "pointer", "stop", "driver.cpp", 5),
            ("at exit", 2, "stop", "direct", "Device::release", "driver.cpp", 4),
            ("at exit", 3, "Device::release", "take", "Device::mutex", "device.cpp", 7)])

        takers = self.rows("""SELECT lock, l.function, is_alias FROM lock_sites l
                              WHERE action = 'take' AND variable = 'Device::mutex'""")
        self.assertCountEqual(takers, [(lock, function, lock == "device->mutex")
                                       for lock in ("Device::mutex", "device->mutex")
                                       for function in ("Device::moduleFor", "Device::release")])


class Effects(ViewTest):
    QUERY = "SELECT function, kind, subject, is_own FROM effects WHERE function NOT LIKE 'pad%'"

    def test_a_small_project_has_those_of_its_summaries(self):
        self.check({"effects.cpp": EFFECTS})
        self.assertCountEqual(self.rows(self.QUERY), EXPECTED_EFFECTS)
        self.assertEqual(self.rows("SELECT is_summarised FROM effects WHERE function = 'die'"), [(1,)])

    def test_a_large_one_has_them_whatever_the_conditions_and_says_so(self):
        padding = "".join(f"void pad{i}() {{ {'log(0); ' * 100} }}\n" for i in range(60))
        self.check({"effects.cpp": EFFECTS + padding})
        self.assertCountEqual(self.rows(self.QUERY), EXPECTED_EFFECTS | {("inform", "exit", "exit", 0)})
        self.assertEqual(self.rows("SELECT is_summarised FROM effects WHERE function = 'inform'"), [(0,)])

    def test_a_long_chain_is_stored_compactly_and_says_where_it_is_cut(self):
        chain = "".join(f"pthread_cond_t c{i}; void f{i}(void) {{ pthread_cond_wait(&c{i}, &m); f{i - 1}(); }}\n"
                        for i in range(1, 2003))
        self.check({"chain.c": "#include <pthread.h>\npthread_mutex_t m;\nvoid f0(void) {}\n" + chain})
        waits = "SELECT subject FROM effects WHERE kind = 'wait' AND function = '{}'"
        self.assertEqual({name for name, in self.rows(waits.format("f2000"))}, {f"c{i}" for i in range(1, 2001)})
        self.assertLessEqual({("c2002",), ("(more)",)}, set(self.rows(waits.format("f2002"))))
        self.assertLess(self.rows("SELECT count(*) FROM graph_subjects")[0][0], 2000 * 2000 // 2 // 5)


class Handlers(ViewTest):
    def test_they_are_in_run_order_and_lead_to_the_projects_code(self):
        self.check({"main.cpp": """\
            #include <memory>
            #include <stdlib.h>
            struct Pool { ~Pool() {} };
            static std::shared_ptr<Pool> pool;
            static void stop() {}
            __attribute__((destructor)) static void unload() {}
            int main() { atexit(stop); }
            """})
        self.assertEqual(self.rows("""SELECT position, function, phase, file, line, object, programs
                                      FROM exit_handlers ORDER BY position"""),
                         [(1, "stop", "atexit", "main.cpp", 7, None, "app"),
                          (2, "std::shared_ptr::~shared_ptr", "static", "main.cpp", 4, "pool", "app"),
                          (3, "unload", "destructor attribute", "main.cpp", 6, None, "app")])
        self.assertEqual(self.rows("SELECT callee FROM exit_handlers JOIN edges ON caller_id = function_id"),
                         [("Pool::~Pool",)])

    def test_a_build_with_several_programs_and_configurations_has_the_rows_of_all(self):
        self.write({"app.c": """\
            #include <err.h>
            #include <stdlib.h>
            void stop(void) {
            #ifdef DEBUG
                errx(1, "stopped");
            #else
                exit(1);
            #endif
            }
            int main(void) { atexit(stop); }
            """, "tool.c": "int main(void) {}\n"})
        entries = [{"directory": str(self.root), "file": f"{name}.c",
                    "arguments": ["cc", flag, "-c", f"{name}.c", "-o", f"CMakeFiles/{name}.dir/{name}.o"]}
                   for name, flag in (("app", "-DDEBUG"), ("app", "-DNDEBUG"), ("tool", "-DNDEBUG"))]
        self.write({"build/compile_commands.json": json.dumps(entries)})
        self.check()
        self.assertCountEqual(self.rows("SELECT caller, callee FROM edges"),
                              [("stop", "errx"), ("stop", "exit"), ("main", "atexit")])
        self.assertCountEqual(self.rows("SELECT function, subject, is_own FROM effects"),
                              [("stop", "errx", 1), ("stop", "exit", 1)])
        self.assertEqual(self.rows("SELECT function, position FROM exit_handlers"), [("stop", 1)])
        self.assertCountEqual(self.rows("SELECT file, programs FROM nodes WHERE name = 'main'"),
                              [("app.c", "app"), ("tool.c", "tool")])
