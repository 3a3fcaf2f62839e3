/* What a pointer can hold: its functions, whether those are all, and whether it owns its object. */
#include "rules/engine/graph/const_tables.h"
#include "rules/engine/graph/flow.h"
#include "tests/support/solved.h"
#include "tests/support/testing.h"

#include <string.h>

static const char prelude[] =
    "typedef void (*Hook)(); static void f() {} static void g() {} static Hook hook;\n"
    "extern \"C\" { void *malloc(unsigned long), *memcpy(void *, const void *, unsigned long); void "
    "fill(void *); }\n"
    "struct Ops { Hook run; }; struct Item { long lock; }; static Item *p, *q, one, two;\n";

static Solved *solve(const char *text)
{
    g_autofree char *source = g_strconcat(prelude, text, NULL);
    return solved_new(WORDS(source), NULL);
}

static Sym *sym_named(const Solved *solved, const char *name)
{
    const GPtrArray *syms = solved->engine->codebase->sym_list;
    guint i = 0;
    while (i < syms->len && strcmp(((Sym *)syms->pdata[i])->symbol.name, name) != 0)
        i++;
    assert_true(i < syms->len);
    return syms->pdata[i];
}

static void append_names(GString *names, const Function *code)
{
    if (code && code->sym)
        g_string_append(names, sym_short_name(code->sym));
    for (guint i = 0; code && i < code->target_count; i++)
        append_names(names, code->targets[i]);
}

/* The targets of the last call in `use`, followed by "?" if there can be others. */
static char *last_call_targets(const Solved *solved)
{
    Function *use = solved_function(solved, "use");
    const Op *call = &use->body.ops[use->body.op_count - 1];
    assert_int_equal(call->kind, OP_CALL);
    GString *names = g_string_new(NULL);
    append_names(names, flow_targets(solved->engine->codebase, use, call->value));
    if (!flow_is_complete(solved->engine->codebase, use, call->value))
        g_string_append_c(names, '?');
    return g_string_free(names, FALSE);
}

typedef struct {
    const char *text, *expected;
} Row;

static void check_rows(const Row *rows, gsize count, char *(*describe)(const Solved *))
{
    for (gsize i = 0; i < count; i++) {
        g_autoptr(Solved) solved = solve(rows[i].text);
        g_autofree char *found = describe(solved);
        if (strcmp(found, rows[i].expected) != 0)
            fail_msg("'%s' instead of '%s' for: %s", found, rows[i].expected, rows[i].text);
    }
}

#define CHECK_ROWS(rows, describe) check_rows(rows, G_N_ELEMENTS(rows), describe)

TEST(stores_through_pointers_reach_the_slot)
{
    static const Row rows[] = {
        {"static void set(Hook *slot) { *slot = f; } void use() { set(&hook); hook(); }", "f"},
        {"static void set(Hook &slot) { slot = f; } void use() { set(hook); hook(); }", "f"},
        {"static Hook *slot() { return &hook; } void use() { *slot() = f; hook(); }", "f"},
        {"static Hook *slot = &hook; void use() { *slot = f; hook(); }", "f"},
        {"struct S { Hook *slot; }; static S s; static void keep(Hook *slot) { s.slot = slot; }\n"
         "void use() { keep(&hook); Hook *again = s.slot; *again = f; hook(); }",
         "f"},
        {"static Hook table[2], *next = table; void use() { next[1] = f; table[1](); }", "f"},
        {"static void get(Hook *out) { *out = f; } void use() { Hook own; get(&own); own(); }", "f"},
        {"static Hook other = g; static void set(Hook *slot) { *slot = f; }\n"
         "void use() { hook = other; set(&hook); other(); }",
         "g"},
    };
    CHECK_ROWS(rows, last_call_targets);
}

TEST(atomics_and_copies_carry_functions)
{
    static const Row rows[] = {
        {"void use() { __atomic_store_n(&hook, &f, 5); __atomic_load_n(&hook, 5)(); }", "f?"},
        {"void use() { hook = g; __atomic_exchange_n(&hook, &f, 5)(); }", "fg?"},
        {"void use() { Hook none = 0; __atomic_compare_exchange_n(&hook, &none, &f, 0, 5, 5); hook(); }",
         "f?"},
        {"void use() { __sync_bool_compare_and_swap(&hook, (Hook)0, &f); hook(); }", "f?"},
        {"void use() { Hook own = f; __atomic_store(&hook, &own, 5); hook(); }", "f?"},
        {"static _Atomic(Hook) slot; void use() { __c11_atomic_store(&slot, &f, 5); __c11_atomic_load(&slot, "
         "5)(); }",
         "f?"},
        {"static Hook from[] = {f, g}, to[2]; void use() { memcpy(to, from, sizeof to); to[0](); }", "fg?"},
        {"static Ops from = {f}, to; void use() { to = from; to.run(); }", "f"},
    };
    CHECK_ROWS(rows, last_call_targets);
}

/* The line markers put the classes in a system header. */
#define MAP                                                                                                  \
    "# 1 \"map\" 1 3\n"                                                                                      \
    "template <class V> struct Pair { Pair(int, V); int key; V value; };\n"                                  \
    "template <class V> struct Map { Map(); Map(const Pair<V> (&)[2]); V &operator[](int); void "            \
    "add(Pair<V> &&); };\n"                                                                                  \
    "# 1 \"unit0.cpp\" 2\n"

TEST(system_containers_give_back_what_they_are_given)
{
    static const Row rows[] = {
        {MAP "static Map<Hook> map({{0, f}, {1, g}}); void use() { map[0](); }", "fg?"},
        {MAP "static Map<Hook> map; void use() { map.add({0, f}); map[0](); }", "f?"},
        {MAP "static Map<Hook> map; void use() { map[0] = f; map[0](); }", "f?"},
    };
    CHECK_ROWS(rows, last_call_targets);
}

TEST(the_unknown_enters_from_outside_and_by_escape)
{
    static const Row rows[] = {
        {"static void set(Hook given) { hook = given; } void use() { set(f); hook(); }", "f"},
        {"void set(Hook given) { hook = given; } void use() { set(f); hook(); }", "f?"},
        {"Hook find(); void use() { hook = f; hook = find(); hook(); }", "f?"},
        {"Hook open = f; void use() { open(); }", "f?"},
        {"void use() { hook = f; fill(&hook); hook(); }", "f?"},
        {"static void pass(void *slot) { fill(slot); } void use() { hook = f; pass(&hook); hook(); }", "f?"},
        {"void lend(Hook **out) { *out = &hook; } void use() { hook = f; hook(); }", "f?"},
        {"void keep(Hook *const &); void use() { hook = f; Hook *slot = &hook; keep(slot); hook(); }", "f?"},
        {"static long tagged; void use() { hook = f; tagged = (long)&hook | 1; hook(); }", "f?"},
        {"Hook *lend() { return &hook; } void use() { hook = f; hook(); }", "f?"},
        {"void use() { void *x = (void *)f, *y = x; ((Hook)y)(); }", "?"},
        {"static void set(void *slot) { *(Hook *)slot = g; }\n"
         "void use() { hook = f; void *slot = &hook; set(slot); hook(); }",
         "f?"},
        {"static Ops ops = {f}; void use(Ops *given) { given->run(); }", "f?"},
        {"static Ops ops = {f}; void use() { fill(&ops); ops.run(); }", "f?"},
        {"void use() { Ops *made = new Ops{f}; made->run(); }", "f"},
        {"void use() { Ops *made = new Ops{f}, *same = made; fill(same); made->run(); }", "f?"},
    };
    CHECK_ROWS(rows, last_call_targets);
}

static char *targets_of_many(guint count)
{
    g_autoptr(GString) text = g_string_new("static Hook many;\n");
    for (guint i = 0; i < count; i++)
        g_string_append_printf(text, "static void h%u() { many = h%u; }\n", i, i);
    g_string_append(text, "void use() { hook = many; Hook own = hook; own(); }");
    g_autoptr(Solved) solved = solve(text->str);
    return last_call_targets(solved);
}

TEST(a_full_place_holds_the_rest_as_unknown)
{
    g_autofree char *at_bound = targets_of_many(128);
    g_autofree char *past_bound = targets_of_many(129);
    assert_false(g_str_has_suffix(at_bound, "?"));
    assert_true(g_str_has_suffix(past_bound, "?"));
}

static char *describe_pointer(const Sym *pointer)
{
    return g_strdup(pointer->only_target ? pointer->only_target->symbol.name
                    : pointer->is_alias  ? "alias"
                                         : "owner");
}

static char *describe_p(const Solved *solved)
{
    return describe_pointer(sym_named(solved, "p"));
}

TEST(a_pointer_owns_what_nothing_else_is_given)
{
    static const Row rows[] = {
        {"void use() { p = new Item; p = 0; }", "owner"},
        {"static Item *make() { return (Item *)malloc(8); } void use() { p = make(); }", "owner"},
        {"static void make(Item **out) { *out = new Item; } void use() { make(&p); }", "owner"},
        {"void use() { fill(&p); }", "owner"},
        {"void use(Item *given) { p = given; }", "alias"},
        {"static void get(Item **out) { *out = q; } void use() { get(&p); }", "alias"},
        {"static void get(Item *&out) { out = q; } void use() { Item *own; get(own); p = own; }", "alias"},
        {"struct A { virtual void get(Item **out) { *out = 0; } }; struct B : A { void get(Item **out) { "
         "*out = q; } };\n"
         "void use(A *given) { new A; new B; given->get(&p); }",
         "alias"},
        {"void use() { __atomic_store_n(&p, q, 5); }", "alias"},
        {"void use() { p = __atomic_load_n(&q, 5); }", "alias"},
        {"void use() { p = &one; p = 0; }", "one"},
        {"static void set(Item *given) { p = given; } void use() { set(&one); }", "one"},
        {"void set(Item *given) { p = given; } void use() { set(&one); }", "alias"},
        {"static void set(Item **out) { *out = &two; } void use() { p = &one; set(&p); }", "alias"},
        {"void use() { p = &one; fill(&p); }", "alias"},
    };
    CHECK_ROWS(rows, describe_p);
}

static char *describe_field(const Solved *solved)
{
    return describe_pointer(sym_named(solved, "Box::item"));
}

#define BOXES "struct Box { Item *item; }; static Box x, y; void make() { x.item = new Item; }\n"

TEST(copied_objects_share_what_they_point_to)
{
    static const Row rows[] = {
        {BOXES "void use() { Box own = x; y = Box{}; }", "owner"},
        {BOXES "void use() { y = x; }", "alias"},
        {BOXES "static void copy(Box *to, Box *from) { *to = *from; } void use() { copy(&y, &x); }", "alias"},
        {BOXES "static Box *kept; void use(Box *to) { *to = *kept; }", "alias"},
        {BOXES "struct Crate { Box box; }; static Crate c, d; void use() { c.box.item = 0; d = c; }",
         "alias"},
    };
    CHECK_ROWS(rows, describe_field);
}

/* What `table.ops.run` is known to hold. */
static char *describe_slot(const Solved *solved)
{
    Terms *terms = terms_new();
    const Term *ops =
        term_field(terms, term_global(terms, sym_named(solved, "table")), sym_named(solved, "Table::ops"));
    GString *names = g_string_new(NULL);
    append_names(names, const_table_code(solved->engine->codebase,
                                         term_field(terms, ops, sym_named(solved, "Ops::run"))));
    terms_free(terms);
    return g_string_free(names, FALSE);
}

#define TABLES "struct Table { Ops ops; }; static Table table = {{f}}, other = {{g}};\n"

TEST(a_table_is_fixed_until_something_can_assign_it)
{
    static const Row rows[] = {
        {TABLES "static void call(Table *given) { given->ops.run(); } void use() { call(&table); }", "f"},
        {TABLES "void use() { other = table; }", "f"},
        {TABLES "void use() { table = other; }", ""},
        {TABLES "void use(Table *given) { given->ops = other.ops; }", ""},
        {TABLES "static void set(Table *to) { *to = other; } void use() { set(&table); }", ""},
        {TABLES "static void set(Hook *slot) { *slot = g; } void use() { set(&table.ops.run); }", ""},
        {TABLES "void use() { memcpy(&table, &other, sizeof table); }", ""},
    };
    CHECK_ROWS(rows, describe_slot);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stores_through_pointers_reach_the_slot),
        cmocka_unit_test(atomics_and_copies_carry_functions),
        cmocka_unit_test(system_containers_give_back_what_they_are_given),
        cmocka_unit_test(the_unknown_enters_from_outside_and_by_escape),
        cmocka_unit_test(a_full_place_holds_the_rest_as_unknown),
        cmocka_unit_test(a_pointer_owns_what_nothing_else_is_given),
        cmocka_unit_test(copied_objects_share_what_they_point_to),
        cmocka_unit_test(a_table_is_fixed_until_something_can_assign_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
