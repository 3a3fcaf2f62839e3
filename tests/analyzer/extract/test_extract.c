/* The symbols and control-flow graphs of small sources. */
#include "db/facts/facts.h"
#include "tests/support/source.h"
#include "tests/support/testing.h"

#include <string.h>

/* By its key or, if that is 0, its name. */
static Symbol find_symbol(const Extraction *extraction, Key key, const char *name)
{
    Symbol symbol = {0};
    for (guint i = 0; i < extraction->records->len; i++) {
        const Record *record = &g_array_index(extraction->records, Record, i);
        if (record->kind == RECORD_SYMBOL && symbol_decode(record, &symbol, extraction->arena) &&
            (key ? symbol.key == key : strcmp(symbol.name, name) == 0))
            return symbol;
    }
    fail_msg("no symbol %s", name);
    return symbol;
}

static Body find_body(const Extraction *extraction, const char *name)
{
    Key key = find_symbol(extraction, 0, name).key;
    Body body = {0};
    for (guint i = 0; i < extraction->records->len; i++) {
        const Record *record = &g_array_index(extraction->records, Record, i);
        if (record->kind == RECORD_BODY && record->key == key &&
            body_decode(record, &body, extraction->arena))
            return body;
    }
    fail_msg("no body for %s", name);
    return body;
}

typedef struct {
    const Extraction *extraction;
    Body body;
    GString *calls;
    GPtrArray *paths;
    guint64 entered; /* a bit for each block of the path */
} Walk;

static void add_call(Walk *walk, const Op *op)
{
    const Value *callee = &walk->body.values[op->value];
    if (op->kind == OP_UNSEEN)
        g_string_append_printf(walk->calls, "%s?%u", walk->calls->len ? " " : "", op->unseen);
    if (op->kind == OP_CALL && callee->kind == VALUE_FUNCTION)
        g_string_append_printf(walk->calls, "%s%s", walk->calls->len ? " " : "",
                               find_symbol(walk->extraction, walk->body.keys[callee->symbol], "").name);
}

static bool is_inside(const Body *body, guint32 scope, guint32 outer)
{
    while (scope > outer)
        scope = body->scopes[scope].parent;
    return scope == outer;
}

static void walk_block(Walk *walk, guint32 index)
{
    const Body *body = &walk->body;
    const Block *block = &body->blocks[index];
    gsize length = walk->calls->len;
    if (!block || (walk->entered >> index & 1)) {
        g_ptr_array_add(walk->paths, g_strconcat(walk->calls->str, " ...", NULL));
        return;
    }
    walk->entered ^= (guint64)1 << index;
    for (const Op *op = &body->ops[block->first_op]; op < &body->ops[block->first_op + block->op_count];
         op++) {
        add_call(walk, op);
        for (guint32 scope = op->scope; op->kind == OP_LEAVE && !is_inside(body, op->target, scope);
             scope = body->scopes[scope].parent)
            add_call(walk, &body->scopes[scope].op);
    }
    if (block->end == END_RETURN)
        g_ptr_array_add(walk->paths, g_strdup(walk->calls->str));
    for (guint i = 0; i < (block->end == END_BRANCH ? 2U : block->end == END_JUMP); i++)
        walk_block(walk, block->next[i]);
    g_string_truncate(walk->calls, length);
    walk->entered ^= (guint64)1 << index;
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The calls on each way through `f`, sorted and joined by bars. "..." ends one that loops, and "?N" is Unseen
 * N. */
static void assert_paths_with(const char *name, const char *flag, const char *text, const char *wanted)
{
    g_autoptr(Extraction) extraction = extract_source_with(name, text, flag);
    g_autoptr(GString) calls = g_string_new(NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    walk_block(&(Walk){extraction, find_body(extraction, "f"), calls, paths, 0}, 0);
    g_ptr_array_sort(paths, compare_paths);
    g_ptr_array_add(paths, NULL);
    g_autofree char *joined = g_strjoinv(" | ", (char **)paths->pdata);
    assert_string_equal(joined, wanted);
}

static void assert_paths(const char *name, const char *text, const char *wanted)
{
    assert_paths_with(name, NULL, text, wanted);
}

static void branches_are_found_inside_expressions_and_macros(void **state)
{
    (void)state;
    assert_paths("a.c", "int a(), b(), c(); void f() { if (a() && b()) c(); }", "a | a b | a b c");
    assert_paths("a.c", "int a(), b(), c(); void f() { a() ? b() : c(); }", "a b | a c");
    assert_paths("a.c",
                 "#define CHECK(x) do { if (!(x)) goto out; } while (0)\n"
                 "int a(), b(), c(); void f() { CHECK(a()); b(); out: c(); }",
                 "a b c | a c");
}

static void a_switch_falls_through_until_its_break(void **state)
{
    (void)state;
    assert_paths("a.c",
                 "int a(), b(), c();\n"
                 "void f(int x) { switch (x) { case 1: a(); case 2: b(); break; default: c(); } }",
                 "a b | b | c");
}

static void what_is_not_evaluated_is_not_called(void **state)
{
    (void)state;
    assert_paths("a.cpp",
                 "int a(), b(), c();\n"
                 "void f() { int n = sizeof(a()); auto later = [] { b(); }; if constexpr (false) a(); c(); }",
                 "c");
}

static void objects_end_in_reverse_on_every_way_out(void **state)
{
    (void)state;
    assert_paths("a.cpp",
                 "struct A { A(); ~A(); }; struct B { B(); ~B(); };\n"
                 "struct T { T(); ~T(); void use(); }; int c();\n"
                 "void f() { A a; if (c()) return; B b; T().use(); }",
                 "A::A c A::~A | A::A c B::B T::T T::use T::~T B::~B A::~A");
    assert_paths(
        "a.c", "void undo(int *), g(); void f() { { __attribute__((cleanup(undo))) int x = 0; g(); } g(); }",
        "g undo g");
}

static void symbols_carry_what_their_declarations_say(void **state)
{
    (void)state;
    g_autoptr(Extraction) extraction = extract_source(
        "a.cpp", "namespace n { inline namespace v1 { template <class T> struct Box { ~Box() {} }; } }\n"
                 "struct Check { ~Check() noexcept(false) {} };\n"
                 "static void helper() {}\n"
                 "extern \"C\" void entry() { n::Box<int> box; Check check; helper(); }\n");
    const guint32 wanted = SYMBOL_NOEXCEPT | SYMBOL_MAY_THROW | SYMBOL_DESTRUCTOR;
    assert_int_equal(find_symbol(extraction, 0, "n::Box::~Box").flags & wanted,
                     SYMBOL_NOEXCEPT | SYMBOL_DESTRUCTOR);
    assert_int_equal(find_symbol(extraction, 0, "Check::~Check").flags & wanted,
                     SYMBOL_MAY_THROW | SYMBOL_DESTRUCTOR);
    assert_true(find_symbol(extraction, 0, "entry").flags & SYMBOL_C_LINKAGE);
    assert_false(find_symbol(extraction, 0, "helper").flags & SYMBOL_EXTERNAL);
}

static void keys_follow_linkage_across_units(void **state)
{
    (void)state;
    g_autoptr(Extraction) c = extract_source("a.c", "static void own(void) {} void shared(void) { own(); }");
    g_autoptr(Extraction) other = extract_source("b.c", "static void own(void) {} void g(void) { own(); }");
    g_autoptr(Extraction) cxx = extract_source("c.cpp", "extern \"C\" void shared(); void h() { shared(); }");
    assert_int_equal(find_symbol(c, 0, "shared").key, find_symbol(cxx, 0, "shared").key);
    assert_int_not_equal(find_symbol(c, 0, "own").key, find_symbol(other, 0, "own").key);
}

static guint32 initialiser_flags(const Extraction *extraction, const char *variable)
{
    g_autofree char *name = g_strdup_printf("the initialiser of '%s'", variable);
    return find_body(extraction, name).flags & ~(guint32)BODY_INITIALISER;
}

static void initialisers_say_whether_code_runs_them(void **state)
{
    (void)state;
    g_autoptr(Extraction) extraction = extract_source(
        "a.cpp", "int f(); extern double scale; struct Late { Late(); };\n"
                 "struct Early { constexpr Early(int x) : v(x) {} ~Early(); int v; };\n"
                 "struct Both { Early a{1}; Late b; }; struct Plain { Early a{1}; int n = 0; };\n"
                 "int called = f(); double scaled = scale * 2; int *fresh = new int; Late late; Both both;\n"
                 "Early early(1); Early given(f()); Plain plain;\n"
                 "template <class T> struct Of { static Late any; }; template <class T> Late Of<T>::any;\n"
                 "Late *kept = &Of<int>::any;\n");
    const char *dynamic[] = {"called", "scaled", "fresh", "late", "both", "given"};
    for (gsize i = 0; i < G_N_ELEMENTS(dynamic); i++)
        assert_int_equal(initialiser_flags(extraction, dynamic[i]), BODY_DYNAMIC);
    assert_int_equal(initialiser_flags(extraction, "early"), 0);
    assert_int_equal(initialiser_flags(extraction, "plain"), 0);
    assert_int_equal(initialiser_flags(extraction, "Of::any"), BODY_DYNAMIC | BODY_UNORDERED);
}

static void load_and_unload_attributes_are_kept(void **state)
{
    (void)state;
    g_autoptr(Extraction) extraction = extract_source("a.c", "#define LAST __attribute__((destructor(200)))\n"
                                                             "__attribute__((constructor)) void up(void) {}\n"
                                                             "LAST void down(void) {}\n");
    assert_int_equal(find_body(extraction, "up").flags, BODY_AT_LOAD);
    assert_int_equal(find_body(extraction, "down").flags, BODY_AT_UNLOAD);
    assert_int_equal(find_body(extraction, "down").priority, 200);
    assert_int_equal(find_body(extraction, "down").place.line, 3);
}

/* How many blocks of `f` have the flag at this offset. */
static guint count_blocks(const char *name, const char *text, gsize flag)
{
    g_autoptr(Extraction) extraction = extract_source(name, text);
    Body body = find_body(extraction, "f");
    guint count = 0;
    for (guint i = 0; i < body.block_count; i++)
        count += G_STRUCT_MEMBER(bool, &body.blocks[i], flag);
    return count;
}

static guint count_assertions(const char *text)
{
    return count_blocks("a.cpp", text, offsetof(Block, is_assertion));
}

static guint count_bad_values(const char *name, const char *text)
{
    return count_blocks(name, text, offsetof(Block, needs_bad_value));
}

static void a_branch_has_the_place_of_its_condition(void **state)
{
    (void)state;
    g_autoptr(Extraction) extraction = extract_source("a.c", "void g(); void f(int x) {\nif (x > 1) g(); }");
    Place place = find_body(extraction, "f").blocks[0].place;
    assert_memory_equal(&place, (&(Place){0, 2, 5, 5}), sizeof place);
}

static void an_assertion_is_a_branch_that_its_macro_wrote(void **state)
{
    (void)state;
    assert_int_equal(count_assertions("#define MY_ASSERT(x) do { if (!(x)) g(); } while (0)\n"
                                      "void g(); void f(int a, int b) { MY_ASSERT(a && b); if (a) g(); }"),
                     2);
    assert_int_equal(count_assertions("#define Expects(x) ((x) ? (void)0 : g())\n"
                                      "#define DCHECK(x) (void)((x) || g2())\n"
                                      "void g(); int g2(); void f(int a) { Expects(a); DCHECK(a); }"),
                     3);
    assert_int_equal(count_assertions("#define CHECK_BIT(x) ((x) & 1)\n#define CHECKSUM(x) if (x) g()\n"
                                      "void g(); void f(int a) { if (CHECK_BIT(a)) g(); CHECKSUM(a); }"),
                     0);
}

static void only_a_complete_switch_needs_a_bad_value(void **state)
{
    (void)state;
    assert_int_equal(
        count_bad_values("a.c", "enum E { A, B }; void g();\n"
                                "void f(enum E e) { switch (e) { case A: break; case B: default: g(); } }"),
        1);
    assert_int_equal(count_bad_values("a.cpp",
                                      "enum class E { A = -1, B }; void g();\n"
                                      "void f(E e) { switch (e) { case E::A: case E::B: return; } g(); }"),
                     1);
    assert_int_equal(count_bad_values("a.c",
                                      "enum E { A, B }; void g();\n"
                                      "void f(enum E e) { switch (e) { case A: break; default: g(); } }"),
                     0);
}

static void c_defines_a_static_by_declaring_it(void **state)
{
    (void)state;
    g_autoptr(Extraction) extraction = extract_source(
        "a.c", "extern int both, other; int both; volatile int flags[2];\n"
               "_Atomic int count = 1; int table[] = {[0 ... 3] = 1}; int f(void) { return other; }");
    const guint32 wanted = SYMBOL_PRESET | SYMBOL_UNSETTLED | SYMBOL_VOLATILE;
    assert_int_equal(find_symbol(extraction, 0, "both").flags & wanted, SYMBOL_PRESET);
    assert_int_equal(find_symbol(extraction, 0, "other").flags & wanted, 0);
    assert_int_equal(find_symbol(extraction, 0, "flags").flags & wanted, SYMBOL_PRESET | SYMBOL_VOLATILE);
    assert_true(find_symbol(extraction, 0, "count").flags & SYMBOL_VOLATILE);
    assert_int_equal(find_symbol(extraction, 0, "table").flags & wanted, SYMBOL_UNSETTLED);
}

/* Each row has the statements of `f`, and its paths. `start` ends with the function's head. */
static void assert_rows(const char *name, const char *flag, const char *start, const char *const rows[][2],
                        gsize count)
{
    for (gsize i = 0; i < count; i++) {
        g_autofree char *text = g_strdup_printf("%s{\n%s\n}", start, rows[i][0]);
        assert_paths_with(name, flag, text, rows[i][1]);
    }
}

static void x86_atomics_are_the_builtins(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        {"asm(\"xchgl %0, %1\" : \"+r\"(v), \"+m\"(*p));", "__sync_lock_test_and_set"},
        {"asm(\"xchgl %0, (%1)\" : \"+r\"(v) : \"r\"(p));", "__sync_lock_test_and_set"},
        {"asm(\"lock; cmpxchgl %2, %1\" : \"+a\"(v), \"+m\"(*p) : \"r\"(1));", "__sync_val_compare_and_swap"},
        {"asm(\"lock cmpxchgl %3, %1\" : \"=@ccz\"(ok), \"+m\"(*p), \"+a\"(v) : \"r\"(1));",
         "__sync_bool_compare_and_swap"},
        {"asm(\"lock\\n\\txaddl %0, %1 # adds\" : \"+r\"(v), \"+m\"(*p));", "__sync_fetch_and_add"},
        {"asm(\"lock btsl $0, %0; setc %1\" : \"+m\"(*p), \"=q\"(ok));", "__sync_fetch_and_or"},
        {"asm(\"1: lock; decl %0; js 1b\" : \"+m\"(*p));", "__sync_sub_and_fetch | __sync_sub_and_fetch ..."},
        {"asm(\"lock; addl $0, (%%rsp)\" : : : \"memory\");", ""},
        {"asm(\"xchgl %%ebx, %0; cpuid\" : \"+r\"(v));", ""},
        {"asm(\"lock cmpxchg8b %0\" : \"+m\"(*p));", "?3"},
        {"asm(\"syscall\");", "?2"},
        {"asm goto(\"jmp %l0\" : : : : slow); return; other: a(); slow: a();", " | a"},
    };
    assert_rows("a.c", "--target=x86_64-linux-gnu", "void a(void); void f(int *p, int v, char ok)\n", rows,
                G_N_ELEMENTS(rows));
}

static void arm_atomics_are_the_builtins(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        {"asm(\"1: ldaxr %w0, %2; stxr %w1, %w3, %2; cbnz %w1, 1b\"\n"
         "    : \"=&r\"(old), \"=&r\"(failed), \"+Q\"(*p) : \"r\"(v));",
         "__sync_lock_test_and_set | __sync_lock_test_and_set ..."},
        {"asm(\"ldaxr %w0, [%2]; cmp %w0, #0; b.ne 2f; stxr %w1, %w3, [%2]; 2:\"\n"
         "    : \"=&r\"(old), \"=&r\"(failed) : \"r\"(p), \"r\"(v));",
         "__sync_val_compare_and_swap | __sync_val_compare_and_swap"},
        {"asm(\"ldxr %w0, %2; add %w0, %w0, #1; stxr %w1, %w0, %2\"\n"
         "    : \"=&r\"(old), \"=&r\"(failed), \"+Q\"(*p));",
         "__sync_fetch_and_add"},
        {"asm(\"swpa %w2, %w0, %1\" : \"=r\"(old), \"+Q\"(*p) : \"r\"(v));", "__sync_lock_test_and_set"},
        {"asm(\"ldxr %w0, %1\" : \"=r\"(old) : \"Q\"(*p));", "?3"},
    };
    assert_rows("a.c", "--target=aarch64-linux-gnu", "void f(int *p, int v, int old, int failed)\n", rows,
                G_N_ELEMENTS(rows));
}

static void power_atomics_are_the_builtins(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        {"asm(\"lwarx %0,0,%1,1; cmpwi %0,0; bne- 1f; addi %0,%0,1; stwcx. %0,0,%1; 1: isync\"\n"
         "    : \"=&b\"(old) : \"r\"(p));",
         "__sync_val_compare_and_swap | __sync_val_compare_and_swap"},
    };
    assert_rows("a.c", "--target=powerpc64le-linux-gnu", "void f(int *p, int old)\n", rows,
                G_N_ELEMENTS(rows));
}

static void c_evaluates_sizes_and_one_association(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        {"char line[a()];", "a"},
        {"typedef int row[a()];", "a"},
        {"int (*rows)[a()] = p;", "a"},
        {"n = sizeof(int[a()]) + sizeof(b());", "a"},
        {"_Generic(n, int: a(), long unsigned int: b());", "b"},
        {"_Generic(n, size: a(), default: b());", "a"},
        {"_Generic(p, char *: a(), default: b());", "b"},
        {"_Generic(1UL, size: a(), default: b());", "a | b"},
    };
    assert_rows("a.c", "-std=gnu17",
                "int a(void), b(void); typedef unsigned long size; void f(size n, void *p)\n", rows,
                G_N_ELEMENTS(rows));
}

static void what_did_not_compile_is_marked(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        {"b();\n"
         "undeclared(1);\n"
         "b();",
         "b ?1 b"},
        {"a(MISSING);", "?1 a"},
        {"b();\n"
         "for (auto item : missing) a(item);",
         "b ?1"},
    };
    assert_rows("a.cpp", "-std=c++17", "int a(int), b(); void f()\n", rows, G_N_ELEMENTS(rows));
}

static void lists_and_captures_call_what_the_compiler_adds(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        {"Defaults d{.y = 1};", "a"},     {"Defaults d{.x = 1};", ""},
        {"Has<Defaults> h{1};", "a"},     {"Has<D> h(1);", "D::D"},
        {"D many[3] = {};", "D::D"},      {"Has<C> h{1, c};", "C::C"},
        {"Has<N> h{1, 2};", "N::N"},      {"Has<N> h{1, {\"x\"}};", "a N::N"},
        {"Has<T> h{1, 2};", "?0"},        {"int numbers[] = {o};", "O::operator int"},
        {"auto copy = has;", "Has::Has"}, {"auto later = [c] {};", "C::C"},
        {"auto later = [&c] {};", ""},    {"int n = call(1);", "F::operator()"},
    };
    assert_rows("a.cpp", "-std=c++20",
                "int a(); struct C { C(const C &); }; struct D { D(); }; struct E { ~E(); };\n"
                "struct N { N(int); N(const char *, int = a()); }; struct O { operator int(); };\n"
                "struct F { int operator()(int); }; struct T { template <class A> T(A); };\n"
                "struct Defaults { int x = a(), y; }; template <class A> struct Has { int n; A m; };\n"
                "void f(C &c, O o, F call, Has<C> &has)\n",
                rows, G_N_ELEMENTS(rows));
}

static void hidden_statements_and_operators_are_called(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        {"switch (G guard; x) { default: a(); }", "G::G a G::~G"},
        {"switch (int y = a(); y) { default:; }", "a"},
        {"switch (a(); x) { default:; }", "?0 | ?0 a"},
        {"for (G guard; int item : array) break;", "G::G G::~G | G::G G::~G"},
        {"for (int item : range);",
         "R::begin R::end It::operator!= | R::begin R::end It::operator!= It::operator* It::operator++ ..."},
        {"delete[] new int[x];", "operator new[] operator delete[]"},
        {"new Own[2];", "Own::operator new[] Own::Own"},
        {"new (arena) int;", "operator new"},
        {"x = late + early;", " | the initialiser of 'late'"},
    };
    assert_rows("a.cpp", "-std=c++20",
                "int a(); struct G { G(); ~G(); }; struct Arena {}; using size = decltype(sizeof 0);\n"
                "void *operator new(size, Arena &); struct Own { void *operator new[](size); };\n"
                "struct It { int operator*(); void operator++(); bool operator!=(It); };\n"
                "struct R { It begin(), end(); }; extern thread_local int late; thread_local int early = 1;\n"
                "void f(int x, Arena &arena, R &range, int (&array)[2])\n",
                rows, G_N_ELEMENTS(rows));
}

static void a_critical_statement_holds_a_lock(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        {"#pragma omp critical\n"
         "a();\n"
         "b();",
         "omp_set_lock a omp_unset_lock b"},
        {"#ifdef _OPENMP\n"
         "# pragma omp critical (name)\n"
         "#endif\n"
         "BOTH;",
         "omp_set_lock a b omp_unset_lock"},
        {"#pragma omp single\n"
         "a();",
         "a"},
    };
    assert_rows("a.c", "-D_OPENMP",
                "void a(void), b(void);\n"
                "#define BOTH do { a(); b(); } while (0)\n"
                "void f(void)\n",
                rows, G_N_ELEMENTS(rows));
}

static void another_name_leads_to_the_function(void **state)
{
    (void)state;
    assert_paths("a.c", "void g(void) {} void f(void) __attribute__((alias(\"g\")));", "g");
    assert_paths("a.c", "void g(void) {}\n#pragma weak f = g\n", "g");
    assert_paths("a.c", "void *pick(void) { return 0; } void f(void) __attribute__((ifunc(\"pick\")));",
                 "pick");
    assert_paths("a.c", "static void a(void) __attribute__((weakref(\"g\"))); void f(void) { a(); }", "g");
    assert_paths("a.c", "void a(void) __asm__(\"g\"); void f(void) { a(); }", "g");
}

static void a_function_with_no_declaration_is_flagged(void **state)
{
    (void)state;
    g_autoptr(Extraction) extraction =
        extract_source_with("a.c", "int old(); void f() { old(); never(); }", "-std=c89");
    assert_true(find_symbol(extraction, 0, "never").flags & SYMBOL_UNDECLARED);
    assert_false(find_symbol(extraction, 0, "old").flags & SYMBOL_UNDECLARED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(branches_are_found_inside_expressions_and_macros),
        cmocka_unit_test(a_switch_falls_through_until_its_break),
        cmocka_unit_test(what_is_not_evaluated_is_not_called),
        cmocka_unit_test(objects_end_in_reverse_on_every_way_out),
        cmocka_unit_test(symbols_carry_what_their_declarations_say),
        cmocka_unit_test(keys_follow_linkage_across_units),
        cmocka_unit_test(initialisers_say_whether_code_runs_them),
        cmocka_unit_test(load_and_unload_attributes_are_kept),
        cmocka_unit_test(c_defines_a_static_by_declaring_it),
        cmocka_unit_test(a_branch_has_the_place_of_its_condition),
        cmocka_unit_test(an_assertion_is_a_branch_that_its_macro_wrote),
        cmocka_unit_test(only_a_complete_switch_needs_a_bad_value),
        cmocka_unit_test(x86_atomics_are_the_builtins),
        cmocka_unit_test(arm_atomics_are_the_builtins),
        cmocka_unit_test(power_atomics_are_the_builtins),
        cmocka_unit_test(c_evaluates_sizes_and_one_association),
        cmocka_unit_test(what_did_not_compile_is_marked),
        cmocka_unit_test(lists_and_captures_call_what_the_compiler_adds),
        cmocka_unit_test(hidden_statements_and_operators_are_called),
        cmocka_unit_test(a_critical_statement_holds_a_lock),
        cmocka_unit_test(another_name_leads_to_the_function),
        cmocka_unit_test(a_function_with_no_declaration_is_flagged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
