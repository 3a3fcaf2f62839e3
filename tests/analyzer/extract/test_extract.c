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
} Walk;

static void add_call(Walk *walk, const Op *op)
{
    const Value *callee = &walk->body.values[op->value];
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
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The calls on each way through `f`, which has no loop, sorted and joined by bars. */
static void assert_paths(const char *name, const char *text, const char *wanted)
{
    g_autoptr(Extraction) extraction = extract_source(name, text);
    g_autoptr(GString) calls = g_string_new(NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    walk_block(&(Walk){extraction, find_body(extraction, "f"), calls, paths}, 0);
    g_ptr_array_sort(paths, compare_paths);
    g_ptr_array_add(paths, NULL);
    g_autofree char *joined = g_strjoinv(" | ", (char **)paths->pdata);
    assert_string_equal(joined, wanted);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(branches_are_found_inside_expressions_and_macros),
        cmocka_unit_test(a_switch_falls_through_until_its_break),
        cmocka_unit_test(what_is_not_evaluated_is_not_called),
        cmocka_unit_test(objects_end_in_reverse_on_every_way_out),
        cmocka_unit_test(symbols_carry_what_their_declarations_say),
        cmocka_unit_test(keys_follow_linkage_across_units),
        cmocka_unit_test(load_and_unload_attributes_are_kept),
        cmocka_unit_test(c_defines_a_static_by_declaring_it),
        cmocka_unit_test(a_branch_has_the_place_of_its_condition),
        cmocka_unit_test(an_assertion_is_a_branch_that_its_macro_wrote),
        cmocka_unit_test(only_a_complete_switch_needs_a_bad_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
