#include "tests/support/journal_samples.h"

#include "rules/driver/analysis.h"
#include "rules/engine/solver/journal/codec.h"

#include <string.h>

#define LOCK "pthread_mutex_lock(&a);"
#define UNLOCK "pthread_mutex_unlock(&a);"
#define HANDLER "__attribute__((destructor)) static void stop() {" LOCK UNLOCK "}\n"
#define HIDDEN "__attribute__((visibility(\"hidden\"))) "
#define BUSY "b++; b++; b++; b++; b++; b++; b++; b++; b++; b++; b++; b++; b++; b++; b++; b++;"

static const char exits[] =
    HANDLER "extern \"C\" void *fopen(const char *, const char *);\n"
            "const int limits[2] = {8, 9}; static int mode, on; void set() { mode = 3; }\n"
            "void busy() { on = 1; " BUSY "}\n"
            "void fail(int x) { if (mode == 3 && (x & 7) != limits[1] && !fopen(\"f\", \"r\")) exit(1); }\n"
            "void odd(int); void even(int x) { if (x) odd(x - 1); fail((char)x); }\n"
            "void odd(int x) { if (x) even(x - 1); }\n"
            "static void call(void (*p)()) { on = 0; p(); if (on) exit(2); }\n"
            "int main(int n, char **) {" LOCK "odd(n); call(busy);" UNLOCK "}";

static const char calls[] =
    HANDLER "struct Base { virtual void f(); }; struct Leaf : Base { void f() override; };\n"
            "void Base::f() {} void Leaf::f() { exit(1); } Leaf *leaf = new Leaf; Base *base = new Base;\n"
            "void low() { exit(2); } void high() {} void (*const table[2])() = {low, high};\n"
            "void (*hook)() = low; static void visit(Base *x) { x->f(); }\n"
            "void one() {" LOCK "visit(leaf);" UNLOCK "} void two() { Leaf x;" LOCK "visit(&x);" UNLOCK "}\n"
            "void three(int i) {" LOCK "table[i]();" UNLOCK "} void four() {" LOCK "hook();" UNLOCK "}";

static const char throws[] =
    "namespace std { template <class M> struct lock_guard { lock_guard(M &); ~lock_guard(); };\n"
    "template <class T> struct vector { T &at(int); }; template <class F> void call_once(long &, F) {} }\n"
    "struct Mutex { long m; void lock() { pthread_mutex_lock(&m); } void unlock() { "
    "pthread_mutex_unlock(&m); } };\n"
    "struct Error {}; struct Other {}; void check(int x) { if (x < 0) throw Error(); }\n"
    "void pass_on() { try { throw; } catch (Other &) {} }\n"
    "extern \"C\" void api(int x) { try { check(x); } catch (...) { pass_on(); } }\n"
    "extern \"C\" int get(std::vector<int> *all, int x) { return x > 9 ? all->at(x) : 0; }\n"
    "Mutex big; struct Pool { ~Pool() { std::lock_guard<Mutex> g(big); check(b); } };\n"
    "void drop() { std::lock_guard<Mutex> g(big); Pool p; }\n"
    "void once(int x) { std::call_once(b, [x] { check(x); }); }\n"
    "void unwinds(int x) {" LOCK "check(x);" UNLOCK "}";

static const char locks[] =
    "extern \"C\" { int sem_wait(void *), sem_post(void *), sem_init(void *, int, unsigned);\n"
    "void *dlsym(void *, const char *); }\n"
    "int leak(int x) {" LOCK "if (x) return 1;" UNLOCK "return 0; } void mend(int x) { if (leak(x))" UNLOCK
    "}\n"
    "int *entry, has(); int *find() {" LOCK "if (has()) return entry; return 0; }\n"
    "void use() { if (find()) {" UNLOCK "return; }" LOCK UNLOCK "}\n"
    "long s; void make() { sem_init(&s, 0, 1); } void pass() { sem_wait(&s); sem_post(&s); }\n"
    "void twice() { sem_wait(&s); pass(); sem_post(&s); }\n"
    "void both(long *x, long *y) { pthread_mutex_lock(x); pthread_mutex_lock(y);\n"
    "pthread_mutex_unlock(y); pthread_mutex_unlock(x); }\n"
    "void forth() { both(&a, &b); } void back() { both(&b, &a); }\n"
    "void *look() { return dlsym(0, \"f\"); } void jump() { ((void (*)())look())(); }";

static const char threads[] =
    "extern \"C\" { int pthread_create(long *, void *, void *(*)(void *), void *), pthread_join(long, void "
    "*);\n"
    "int pthread_cond_wait(void *, void *); void pthread_exit(void *); }\n"
    "int done; long t; void *work(void *) { done = 1;" LOCK UNLOCK "pthread_exit(0); return 0; }\n"
    "void start() { pthread_create(&t, 0, work, 0); }\n"
    "void end() {" LOCK "if (done) pthread_join(t, 0);" UNLOCK "}\n"
    "__attribute__((destructor)) void await() {" LOCK "while (!done) pthread_cond_wait(&b, &a);" UNLOCK "}\n"
    "void set_up() { static int once = (pthread_mutex_lock(&a), pthread_mutex_unlock(&a)); }\n"
    "void early() { if (b) set_up(); } void late() { early();" LOCK "set_up();" UNLOCK "}\n"
    "struct Node { Node *next; };" HIDDEN "Node *head; void pop() { head = head->next; }\n"
    "static void fill() { if (!head) {" LOCK "head = new Node;" UNLOCK "} } void add() {" LOCK
    "fill();" UNLOCK "}";

static const char callbacks[] =
    HANDLER "extern \"C\" { int Py_AtExit(void (*)()); void Py_Finalize(); }\n"
            "# 1 \"std.h\" 3\n"
            "namespace std { template <class A, class B> void lock(A &, B &);\n"
            "struct thread { template <class F> thread(F); };\n"
            "template <class T> struct shared_ptr { T *p; ~shared_ptr() { delete p; } }; }\n"
            "# 20 \"unit0.cpp\"\n"
            "struct Mutex { long m; void lock() { pthread_mutex_lock(&m); } void unlock(); } x, y;\n"
            "void all() { std::lock(x, y); }\n"
            "void hook() { exit(1); } void end() { Py_AtExit(hook);" LOCK "Py_Finalize();" UNLOCK "}\n"
            "struct Job { void operator()() { hook(); } ~Job() { if (b) hook(); } };\n"
            "void start(Job *job) { new std::thread(*job); }\n"
            "void drop(Job *job) {" LOCK "{ std::shared_ptr<Job> p; if (job) p.p = job; }" UNLOCK "}\n"
            "void take(int n) { if (n * n == 1)" LOCK
            "else if (n > b) exit(3); } void first() { take(1); take(2); }\n"
            "int on; void slow() { on = 1;" BUSY "} void passed() { if (b) exit(2); slow(); }\n"
            "static void call(void (*p)()) { if (on) return; p(); if (on) exit(1); }\n"
            "void pass() { call(passed); call(slow); }";

static const char *const samples[] = {exits, calls, throws, locks, threads, callbacks};

guint journal_sample_count(void)
{
    return G_N_ELEMENTS(samples);
}

Solved *journal_sample_new(guint index)
{
    return solved_new((const char *[]){samples[index], NULL}, NULL);
}

Results *journal_sample_analyse(const Solved *sample, Summaries *summaries)
{
    g_autofree Level *levels = g_new(Level, rule_count());
    for (guint i = 0; i < rule_count(); i++)
        levels[i] = rule_info(i)->level;
    g_autoptr(Graph) graph = graph_new();
    AnalysisInput input = {&sample->facts, sample->models, NULL, levels, summaries, .graph = graph};
    return analysis_run(&input, NULL);
}

EntrySpan journal_entry_at(const GByteArray *journal, gsize position)
{
    Reader reader = {journal->data, journal->data + journal->len, false};
    for (EntrySpan entry = {0};; entry.head = entry.end) {
        guint64 head = reader_number(&reader);
        entry.kind = head % ENTRY_KIND_COUNT;
        entry.start = (gsize)(reader.at - journal->data);
        entry.end = entry.start + head / ENTRY_KIND_COUNT;
        if (reader.failed || entry.end > journal->len)
            return (EntrySpan){0};
        if (position < entry.end)
            return entry;
        reader.at = journal->data + entry.end;
    }
}

static void replace(GByteArray *journal, gsize position, gsize length, const guint8 *bytes, gsize size)
{
    gsize rest = journal->len - position - length;
    g_byte_array_set_size(journal, journal->len + (guint)size);
    memmove(journal->data + position + size, journal->data + position + length, rest);
    memcpy(journal->data + position, bytes, size);
    g_byte_array_set_size(journal, journal->len - (guint)length);
}

void journal_splice(GByteArray *journal, gsize position, gsize length, const guint8 *bytes, gsize size)
{
    EntrySpan entry = journal_entry_at(journal, position);
    bool is_in_content = entry.start <= position && position < entry.end;
    length = MIN(length, (is_in_content ? entry.end : journal->len) - position);
    replace(journal, position, length, bytes, size);
    if (!is_in_content)
        return;
    guint8 head[BYTES_MAX_NUMBER];
    guint64 number = (entry.end - entry.start - length + size) * ENTRY_KIND_COUNT + entry.kind;
    replace(journal, entry.head, entry.start - entry.head, head, bytes_encode_number(head, number));
}
