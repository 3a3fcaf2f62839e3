"""What was not seen is said, with a remedy that works, and plain code has nothing of the kind."""
import json

from support import CLEAN, ProjectTest

HEADERS = "#include <pthread.h>\n#include <stdlib.h>\n"
MUTEX = HEADERS + "static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;\n"
LOCK, UNLOCK = "pthread_mutex_lock(&mutex);", "pthread_mutex_unlock(&mutex);"


def program(declarations, take, release, held="if (argc > 1) exit(1);"):
    """An exit-deadlock, if `take` is a lock and `held` can exit."""
    return (f"{declarations}\nstatic void flush(void) {{ {take} {release} }}\n"
            f"int main(int argc, char **argv) {{ atexit(flush); {take}\n{held}\n{release} return 0; }}\n")


def under_lock(declarations, call):
    return program(MUTEX + declarations, LOCK, UNLOCK, call)


class BlindTest(ProjectTest):
    def report(self, source, name="main.c", *words):
        self.project({name: source})
        return json.loads(self.exitlint("check", "--strict", "--format", "json", *words, status=None).stdout)

    def spots(self, source, name="main.c"):
        self.write({".exitlint.yml": "models: []\n"})
        return self.report(source, name)["blind_spots"]

    def assert_remedied(self, kind, source, name="main.c"):
        """The one blind spot hides the deadlock, and its model, pasted as it is, brings that out."""
        self.write({".exitlint.yml": "models: []\n"})
        blind = self.report(source, name)
        self.assertEqual(([spot["kind"] for spot in blind["blind_spots"]], blind["findings"]), ([kind], []))
        self.assertTrue(blind["summary"]["complete"])
        self.write({".exitlint.yml": blind["blind_spots"][0]["remedy"].split("\n", 1)[1].encode()})
        for run in ("cold", "with stored summaries"):
            seeing = self.report(f"{source}/* {run} */ int unrelated_{len(run)}(void) {{ return 0; }}\n", name)
            self.assertEqual(([finding["rule"] for finding in seeing["findings"]], seeing["blind_spots"]),
                             (["exit-deadlock"], []))


class Locks(BlindTest):
    def test_a_bodiless_lock_in_c(self):
        for take, release in (("vendor_lock", "vendor_unlock"), ("OsMutexAcquire", "OsMutexRelease"),
                              ("enter_critical", "leave_critical"), ("rw_wrlock", "rw_unlock"),
                              ("sys_sem_take", "sys_sem_give")):
            for parameters, arguments in (("int *", "&word"), ("void", ""), ("const char *, int *", '"me", &word')):
                with self.subTest(take=take, parameters=parameters):
                    declared = f"{HEADERS}int word; void {take}({parameters}), {release}({parameters});"
                    self.assert_remedied("unmodelled-lock",
                                         program(declared, f"{take}({arguments});", f"{release}({arguments});"))

    def test_a_bodiless_class_and_guard(self):
        declared = HEADERS + """namespace os { struct Mutex { void Acquire(); void Release(); };
                                struct ScopedLock { ScopedLock(Mutex &); ~ScopedLock(); }; } os::Mutex m;"""
        self.assert_remedied("unmodelled-lock", program(declared, "m.Acquire();", "m.Release();"), "main.cpp")
        self.assert_remedied("unmodelled-lock", program(declared, "{ os::ScopedLock hold(m);", "}"), "main.cpp")

    def test_a_lock_behind_pointers(self):
        declared = HEADERS + "extern struct host { void (*lock)(int *), (*unlock)(int *); } *host; int word;"
        self.assert_remedied("unmodelled-lock", program(declared, "host->lock(&word);", "host->unlock(&word);"))

    def test_a_body_that_is_not_understood_is_named_and_its_wrapper_is_not(self):
        declared = HEADERS + """static volatile int wants[2], turn; int side(void);
            static void peterson_lock(void) { wants[side()] = 1; turn = !side();
                                              while (wants[!side()] && turn != side()); }
            static void peterson_unlock(void) { wants[side()] = 0; }
            static void pool_lock(void) { peterson_lock(); }
            static void pool_unlock(void) { peterson_unlock(); }"""
        source = program(declared, "pool_lock();", "pool_unlock();")
        self.assertIn("'peterson_lock'", self.spots(source)[0]["text"])
        self.assert_remedied("unrecognised-lock", source)

    def test_a_model_covers_the_functions_of_the_lock_that_were_understood(self):
        declared = HEADERS + """struct box { int users; pthread_mutex_t m; } box; int box_timedlock(struct box *);
            static void box_lock(struct box *b) { pthread_mutex_lock(&b->m); }
            static void box_unlock(struct box *b) { pthread_mutex_unlock(&b->m); }"""
        source = program(declared, "box_lock(&box);", "box_unlock(&box);", "")
        self.assert_remedied("unmodelled-lock", source + "void late(void) { if (!box_timedlock(&box)) exit(1); }\n")

    def test_a_spin_lock_that_is_neither_understood_nor_named_like_one(self):
        node = "struct node { struct node *next; volatile int busy; }; static struct node first, mine, *tail = &first;"
        for name, take, release in (
                ("MCS", "struct node *p = __atomic_exchange_n(&tail, &mine, 5); mine.busy = 1;"
                        "if (p) { p->next = &mine; while (__atomic_load_n(&mine.busy, 5)); }",
                 "if (mine.next) __atomic_store_n(&mine.next->busy, 0, 5); else tail = 0;"),
                ("CLH", "mine.busy = 1; struct node *p = __atomic_exchange_n(&tail, &mine, 5); while (p->busy);",
                 "mine.busy = 0;"),
                ("free at one", "while (!__sync_bool_compare_and_swap(&word, 1, 0));", "word = 1;"),
                ("backs out", "while (__sync_fetch_and_add(&word, 1) > 1) __sync_fetch_and_sub(&word, 1);",
                 "__sync_fetch_and_sub(&word, 1);")):
            with self.subTest(name):
                self.assert_remedied("unrecognised-lock", program(
                    f"{HEADERS}{node} static int word = 1; static void seize(void) {{ {take} }}"
                    f"static void cede(void) {{ {release} }}", "seize();", "cede();"))

    def test_two_bodiless_functions_that_are_given_one_mutex(self):
        declared = MUTEX + "void seize(pthread_mutex_t *), cede(pthread_mutex_t *);"
        self.assert_remedied("unmodelled-lock", program(declared, "seize(&mutex);", "cede(&mutex);"))

    def test_what_is_only_used_a_little_like_a_lock(self):
        self.assertEqual(self.spots(MUTEX + """void os_init(void *), os_destroy(void *), work(int);
            static int top, next;
            static void push(void) { int old; do old = top; while (!__sync_bool_compare_and_swap(&top, old, old + 1)); }
            static void empty(void) { top = 0; }
            static void drain(void) { for (int i; (i = __sync_fetch_and_add(&next, 1)) < 9;) work(i); }
            static void rewind_jobs(void) { next = 0; }
            void use(void) { os_init(&mutex); push(); empty(); drain(); rewind_jobs(); os_destroy(&mutex); }"""), [])

    def test_a_semaphore_whose_first_count_is_not_known(self):
        declared = HEADERS + """#include <semaphore.h>
            static sem_t *named, own; static void seize(void) { sem_wait(named); }
            static void cede(void) { sem_post(named); } void start(void) { named = sem_open("/name", 0); }"""
        for more, take, release, count in (
                ("", "sem_wait(named);", "sem_post(named);", 1), ("", "seize();", "cede();", 1),
                ("void init(void) { sem_init(&own, 0, rand()); }", "sem_wait(&own);", "sem_post(&own);", 1),
                ("void init(void) { sem_init(&own, 0, 1); }", "sem_wait(&own);", "sem_post(&own);", 0),
                ("void init(void) { sem_init(&own, 0, 4); }", "sem_wait(&own);", "sem_post(&own);", 0),
                ("void wake(void) { cede(); }", "sem_wait(named);", "sem_post(&own);", 0)):
            with self.subTest(more=more, take=take):
                self.assertEqual([spot["kind"] for spot in self.spots(program(declared + more, take, release))],
                                 ["unrecognised-lock"] * count)

    def test_a_lock_in_an_init_statement(self):
        source = MUTEX + f"void run(int state) {{ switch ({LOCK} state) {{ case 1: exit(1); }} {UNLOCK} }}"
        self.assertEqual([spot["kind"] for spot in self.spots(source, "main.cpp")], ["hidden-code"])

    def test_what_only_looks_like_a_lock(self):
        pairs = (("read_block", "read_unblock"), ("start_clock", "stop_clock"), ("lock_file", "unlock_file"),
                 ("mlock_all", "munlock_all"), ("buffer_acquire", "buffer_release"), ("init_lock", "free_lock"),
                 ("LockSurface", "UnlockSurface"), ("is_deadlock", "get_lock"))
        declared = "".join(f"void {a}(int *), {b}(int *);" for a, b in pairs)
        calls = "".join(f"{a}(&x); {b}(&x);" for a, b in pairs)
        self.assertEqual(self.spots(f"""{MUTEX}#include <sys/file.h>
            {declared} void my_sem_wait(int *), my_sem_post(int *); int x;
            static void idle_lock(void) {{}} static void idle_unlock(void) {{}}
            static void db_lock(void) {{ while (flock(x, LOCK_EX)); }}
            static void db_unlock(void) {{ flock(x, LOCK_UN); }}
            static void real_lock(void) {{ while (pthread_mutex_trylock(&mutex)); }}
            static void real_unlock(void) {{ {UNLOCK} }}
            void use(void) {{ {calls} idle_lock(); idle_unlock(); db_lock(); db_unlock(); real_lock(); real_unlock(); }}
            void consume(void) {{ my_sem_wait(&x); }} void produce(void) {{ my_sem_post(&x); }}"""), [])


class Calls(BlindTest):
    def test_a_pointer_under_a_lock(self):
        for declared, call in (("extern void (*hook)(void);", "hook();"),
                               ("extern struct ops { void (*fail)(int); } *ops;", "ops->fail(argc);"),
                               ("extern void (*hooks[4])(void); static void run(int i) { hooks[i](); }", "run(argc);")):
            with self.subTest(call):
                self.assert_remedied("unknown-call", under_lock(declared, call))

    def test_a_virtual_method_and_a_function_object_under_a_lock(self):
        for declared, call in (("struct Sink { virtual void operator()() = 0; }; extern Sink *sink;", "(*sink)();"),
                               ("#include <functional>\nextern std::function<void()> hook;", "hook();")):
            with self.subTest(call):
                self.assert_remedied("unknown-call", under_lock(declared, call), "main.cpp")

    def test_only_a_call_that_could_hide_a_finding_counts(self):
        spots = self.spots(MUTEX + f"""extern void (*before)(), (*held)(), (*after)(), (*last)(), (*freed)(), (*late)();
            static void (*never_set)();
            void work() {{ before(); {LOCK} held(); if (never_set) never_set(); {UNLOCK} after(); }}
            struct Buffer {{ ~Buffer(); }}; Buffer::~Buffer() {{ freed(); }}
            static void stop() {{ last(); }}
            void start() {{ atexit(stop); }}
            void start_later() {{ atexit(late); }}""", "main.cpp")
        self.assertEqual([spot["text"].removeprefix("no target is known for a call of ") for spot in spots],
                         ["'held'; it can run while work holds 'mutex'", "'last'; it can run in the exit handler stop",
                          "'late'; it can run as an exit handler",
                          "'freed'; it can run in the release code Buffer::~Buffer"])

    def test_a_callback_counts_until_a_caller_supplies_it(self):
        library = MUTEX + f"void each(void (*visit)(void)) {{ {LOCK} visit(); {UNLOCK} }}\n"
        self.assertIn("through a pointer in each", self.spots(library)[0]["text"])
        self.assertEqual(self.spots(library + "static void idle(void) {} void all(void) { each(idle); }"), [])

    def test_a_bodiless_function_that_never_returns_or_is_given_an_exit(self):
        for declared, call in (("_Noreturn void die(void);", "if (argc > 1) die();"),
                               ("void each(int, void (*)(void)); static void fail(void) { exit(1); }",
                                "each(argc, fail);")):
            with self.subTest(call):
                self.assert_remedied("unknown-call", under_lock(declared, call))
                self.write({".exitlint.yml": "models: []\n"})
                self.assertEqual(self.spots(f"{HEADERS}{declared} void alone(int argc) {{ {call} }}"), [])

    def test_a_default_counts_if_something_unknown_can_replace_it(self):
        declared = "#include <stdarg.h>\nstatic void idle(void) {} static void (*hook)(void) = idle;"
        for setter, count in (("void set(void (*given)(void)) { hook = given; }", 1),
                              ("static void other(void) {} void set(void) { hook = other; }", 0),
                              ("void set(va_list all) { hook = va_arg(all, void (*)(void)); }", 1)):
            with self.subTest(setter):
                self.assertEqual([spot["kind"] for spot in self.spots(under_lock(declared + setter, "hook();"))],
                                 ["unknown-call"] * count)

    def test_a_function_that_is_stored_in_another_member_of_a_union(self):
        self.assert_remedied("unknown-call", under_lock(
            "static union { void *data; void (*code)(void); } pun; static void fail(void) { exit(1); }",
            "pun.data = fail; pun.code();"))

    def test_a_longjmp_counts_if_it_leaves_the_lock(self):
        declared = MUTEX + "#include <setjmp.h>\nstatic jmp_buf back; static void fail(void) { longjmp(back, 1); }"
        for body, count in ((f"void run(void) {{ if (setjmp(back)) exit(1); {LOCK} if (rand()) fail(); {UNLOCK} }}", 1),
                            (f"void run(void) {{ {LOCK} if (rand()) siglongjmp(back, 1); {UNLOCK} }}", 1),
                            (f"void run(void) {{ {LOCK} if (!setjmp(back)) fail(); {UNLOCK} }}", 0),
                            ("static void attempt(void) { if (!setjmp(back)) fail(); }"
                             f"void run(void) {{ {LOCK} attempt(); {UNLOCK} fail(); }}", 0)):
            with self.subTest(body):
                self.assertEqual([spot["kind"] for spot in self.spots(declared + body)], ["hidden-code"] * count)

    def test_a_thousand_are_a_short_list_that_keeps_every_place(self):
        numbers = range(1000)
        spots = self.spots(under_lock("".join(f"extern void (*hook{i})(void);" for i in numbers),
                                      "".join(f"hook{i}();\n" for i in (*numbers, 500))))
        self.assertEqual([spot["count"] for spot in spots], [2, *[1] * 8, 991])
        self.assertIn("'hook500'", spots[0]["text"])

    def test_assembly_that_calls_under_a_lock(self):
        call = '__asm__ volatile("call abort");'
        self.assertEqual([spot["kind"] for spot in self.spots(under_lock("", call))], ["hidden-code"])
        self.assertEqual(self.spots(f"void alone(void) {{ {call} }}"), [])


class Summary(BlindTest):
    SOURCE = under_lock("extern void (*hook)(void); void vendor_lock(void), vendor_unlock(void);",
                        "hook();\nvendor_lock(); vendor_unlock();")

    def test_plain_code_has_its_counts_and_no_more(self):
        self.project(CLEAN)
        self.assertEqual(self.exitlint("check", "--blind-spots").stdout,
                         "No findings. Analysed 2 units. Saw 1 lock and 1 exit handler.\n")

    def test_each_lock_counts_once(self):
        summary = self.report("""#include <mutex>
            struct Box { std::mutex m; void use() { std::lock_guard<std::mutex> hold(m); } };
            struct Pair { Box left, right; };
            static std::mutex a, b, unused;
            static void with(std::mutex &m) { m.lock(); m.unlock(); }
            void all(Pair &p) { with(a); with(b); with(a); std::scoped_lock both(p.left.m, p.right.m); p.left.use(); }
            void own() { std::mutex local; local.lock(); local.unlock(); }""", "main.cpp")["summary"]
        self.assertEqual((summary["locks"], summary["exit_handlers"], summary["blind_spots"]), (5, 0, 0))

    def test_every_format_says_it_and_the_status_stays(self):
        self.project({"main.c": self.SOURCE})
        self.assertEqual(self.exitlint("check", "--strict", "--fail-level", "note").stdout,
                         "No findings. Analysed 1 unit. Saw 1 lock and 1 exit handler.\n"
                         "2 blind spots could hide a finding (--blind-spots lists them).\n")
        self.assertRegex(self.exitlint("report", "--blind-spots").stdout,
                         r"(?s)^main\.c:8:1: blind spot: 'vendor_lock'.*\nmodels:\n  - match.*\[unknown-call\]")
        self.env["GITHUB_STEP_SUMMARY"] = str(self.scratch / "summary.md")
        self.assertIn("exitlint: 2 blind spots", self.exitlint("report", "--format", "github").stdout)
        self.assertRegex((self.scratch / "summary.md").read_text(), r"(?s)Saw 1 lock.*2 blind spots.*vendor_unlock")
        [run] = json.loads(self.exitlint("report", "--format", "sarif").stdout)["runs"]
        notes = run["invocations"][0]["toolExecutionNotifications"]
        self.assertEqual([(note["level"], note["descriptor"]["id"]) for note in notes],
                         [("note", "unmodelled-lock"), ("note", "unknown-call")])
        self.assertEqual((run["results"], run["properties"]["summary"]["locks"]), ([], 1))

    def test_stored_results_and_stored_summaries_give_the_same(self):
        cold = self.report(self.SOURCE)
        self.assertEqual(self.report(self.SOURCE), cold)
        self.write({"main.c": self.SOURCE + "int unrelated(void) { return 0; }\n"})
        done = self.exitlint("check", "--format", "json", "--timings")
        self.assertRegex(done.stderr, r"Summaries: computed \d, reused [1-9]")
        self.assertEqual(json.loads(done.stdout), cold)

    def test_an_excluded_file_has_none(self):
        self.write({"vendor/hooks.h": "extern void (*hook)(void); static inline void notify(void) { hook(); }\n"})
        source = under_lock('#include "vendor/hooks.h"', "notify();")
        self.assertEqual(self.spots(source)[0]["location"]["file"], "vendor/hooks.h")
        self.write({".exitlint.yml": "exclude: [vendor/.*]\n"})
        self.assertEqual(self.report(source)["blind_spots"], [])
