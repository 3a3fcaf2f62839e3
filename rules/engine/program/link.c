#include "rules/engine/program/link.h"

#include <string.h>
#include <xxhash.h>

enum { MAX_AMBIGUOUS = 8 };

struct ProgramSets {
    gsize size;        /* of one set, in bytes */
    GPtrArray *sets;   /* GBytes *, by Programs */
    GArray *digests;   /* guint64, by Programs */
    GHashTable *ids;   /* GBytes * to Programs + 1 */
    Programs *of_unit; /* PROGRAMS_NONE until some main claims the unit */
};

static Programs intern(ProgramSets *sets, const guint8 *bits)
{
    g_autoptr(GBytes) set = g_bytes_new(bits, sets->size);
    guint id = GPOINTER_TO_UINT(g_hash_table_lookup(sets->ids, set));
    if (!id) {
        g_ptr_array_add(sets->sets, g_bytes_ref(set));
        id = sets->sets->len;
        guint64 digest = id - 1 <= PROGRAMS_NONE ? id - 1 : XXH3_64bits(bits, sets->size);
        g_array_append_val(sets->digests, digest);
        g_hash_table_insert(sets->ids, set, GUINT_TO_POINTER(id));
    }
    return id - 1;
}

static ProgramSets *program_sets_new(guint program_count, guint unit_count)
{
    ProgramSets *sets = g_new0(ProgramSets, 1);
    sets->size = program_count / 8 + 1;
    sets->sets = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    sets->digests = g_array_new(FALSE, FALSE, sizeof(guint64));
    sets->ids = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    sets->of_unit = g_new(Programs, unit_count + 1);
    g_autofree guint8 *bits = g_malloc(sets->size);
    intern(sets, memset(bits, 0xff, sets->size));
    intern(sets, memset(bits, 0, sets->size));
    for (guint i = 0; i < unit_count; i++)
        sets->of_unit[i] = PROGRAMS_NONE;
    return sets;
}

void program_sets_free(ProgramSets *sets)
{
    if (!sets)
        return;
    g_hash_table_unref(sets->ids);
    g_ptr_array_unref(sets->sets);
    g_array_unref(sets->digests);
    g_free(sets->of_unit);
    g_free(sets);
}

static Programs combine(ProgramSets *sets, Programs a, Programs b, bool is_union)
{
    Programs neutral = is_union ? PROGRAMS_NONE : PROGRAMS_ALL;
    if (a == b || b == neutral)
        return a;
    if (a == neutral)
        return b;
    if (a <= PROGRAMS_NONE || b <= PROGRAMS_NONE)
        return is_union ? PROGRAMS_ALL : PROGRAMS_NONE;
    const guint8 *left = g_bytes_get_data(sets->sets->pdata[a], NULL);
    const guint8 *right = g_bytes_get_data(sets->sets->pdata[b], NULL);
    g_autofree guint8 *bits = g_malloc(sets->size);
    for (gsize i = 0; i < sets->size; i++)
        bits[i] = is_union ? left[i] | right[i] : left[i] & right[i];
    if (memcmp(bits, left, sets->size) == 0)
        return a;
    return memcmp(bits, right, sets->size) == 0 ? b : intern(sets, bits);
}

Programs programs_meet(Program *program, Programs a, Programs b)
{
    return combine(program->sets, a, b, false);
}

guint64 programs_digest(const Program *program, Programs programs)
{
    return g_array_index(program->sets->digests, guint64, programs);
}

GBytes *programs_to_bits(const Program *program, Programs programs)
{
    return program->sets->sets->pdata[programs];
}

Programs programs_from_bits(Program *program, const guint8 *bits, gsize size)
{
    return size == program->sets->size ? intern(program->sets, bits) : PROGRAMS_NONE;
}

static Programs only(ProgramSets *sets, guint index)
{
    g_autofree guint8 *bits = g_malloc0(sets->size);
    bits[index / 8] = (guint8)(1U << index % 8);
    return intern(sets, bits);
}

/* A list of records, and the units that have it. Those that share a precompiled header share its list, which
 * has thousands of functions. */
typedef struct {
    RecordList list;
    GArray *units; /* guint, sorted */
} Holding;

static void clear_holding(void *holding)
{
    g_array_unref(((Holding *)holding)->units);
}

static void add_holding(GArray *holdings, GHashTable *by_items, RecordList list, guint unit)
{
    GArray *units = list.count ? g_hash_table_lookup(by_items, list.items) : NULL;
    if (list.count && !units) {
        Holding holding = {list, units = g_array_new(FALSE, FALSE, sizeof(guint))};
        g_array_append_val(holdings, holding);
        g_hash_table_insert(by_items, (void *)list.items, units);
    }
    if (units)
        g_array_append_val(units, unit);
}

/* In the order of their first units. */
static GArray *list_holdings(const Facts *facts)
{
    GArray *holdings = g_array_new(FALSE, FALSE, sizeof(Holding));
    g_array_set_clear_func(holdings, clear_holding);
    g_autoptr(GHashTable) by_items = g_hash_table_new(NULL, NULL);
    for (guint unit = 0; unit < facts->unit_count; unit++) {
        add_holding(holdings, by_items, facts->units[unit].own, unit);
        add_holding(holdings, by_items, facts->units[unit].shared, unit);
    }
    return holdings;
}

static int compare_units(gconstpointer a, gconstpointer b)
{
    return (*(const guint *)a > *(const guint *)b) - (*(const guint *)a < *(const guint *)b);
}

/* A function's programs are PROGRAMS_NONE once it has its first unit. */
static void note_units(Program *program, const Holding *holding, GArray *mains)
{
    const GArray *units = holding->units;
    Key main = key_of(0, "main");
    for (guint i = 0; i < holding->list.count; i++) {
        const Record *record = &program->facts->records[holding->list.items[i]];
        Function *function = program->by_record[holding->list.items[i]];
        if (!function)
            continue;
        if (function->programs != PROGRAMS_NONE)
            function->unit = g_array_index(units, guint, 0);
        function->programs = PROGRAMS_NONE;
        if (function->has_namesakes) {
            function->units = function->units ? function->units : g_array_new(FALSE, FALSE, sizeof(guint));
            g_array_append_vals(function->units, units->data, units->len);
        }
        if (record->key == main)
            g_array_append_vals(mains, units->data, units->len);
    }
}

static bool is_in_unit(const Function *function, guint unit)
{
    return function->units && g_array_binary_search(function->units, &unit, compare_units, NULL);
}

static guint shared_folders(const char *a, const char *b)
{
    guint count = 0;
    for (; *a && *a == *b; a++, b++)
        count += *a == '/';
    return count;
}

/* How likely it is that code in unit `from` is linked with unit `to`; 0 if it cannot be. */
static guint unit_affinity(Program *program, guint from, guint to)
{
    const FactUnit *a = &program->facts->units[from];
    const FactUnit *b = &program->facts->units[to];
    const Programs *programs = program->sets->of_unit;
    if (a->target && g_strcmp0(a->target, b->target) == 0)
        return 1U << 16;
    if (programs[from] != PROGRAMS_NONE && programs[to] != PROGRAMS_NONE &&
        programs_meet(program, programs[from], programs[to]) == PROGRAMS_NONE)
        return 0;
    bool same_folder = shared_folders(a->path, b->path) == shared_folders(b->path, b->path);
    return 1 + 2 * shared_folders(a->path, b->path) + same_folder;
}

static guint affinity(Program *program, guint from, const Function *to)
{
    guint best = to->units ? 0 : unit_affinity(program, from, to->unit);
    for (guint i = 0; to->units && i < MIN(to->units->len, 64); i++)
        best = MAX(best, unit_affinity(program, from, g_array_index(to->units, guint, i)));
    return best && !(to->body.flags & BODY_WEAK) ? best + (1U << 17) : best;
}

static bool same_source(const Function *a, const Function *b)
{
    return a->syms[a->body.place.file] == b->syms[b->body.place.file] &&
           a->body.place.line == b->body.place.line;
}

/* Adds the best definitions of `sym` for code in the unit. */
static void choose(Program *program, guint unit, Sym *sym, GPtrArray *best)
{
    guint highest = 1;
    for (Function *candidate = sym->definitions; candidate; candidate = candidate->next_definition) {
        bool is_own = is_in_unit(candidate, unit) && !(candidate->body.flags & BODY_WEAK);
        guint score = is_own ? G_MAXUINT : affinity(program, unit, candidate);
        if (score > highest)
            g_ptr_array_set_size(best, 0);
        highest = MAX(highest, score);
        if (score == highest && best->len < MAX_AMBIGUOUS &&
            !(best->len && same_source(best->pdata[best->len - 1], candidate)))
            g_ptr_array_add(best, candidate);
    }
}

/* Each program may have a class of its own by one name. A path keeps only the definition of its program. */
static Function *for_any_program(Program *program, Function *first)
{
    g_autoptr(GPtrArray) needed = g_ptr_array_new();
    Programs covered = PROGRAMS_NONE;
    for (Function *candidate = first; candidate && covered != PROGRAMS_ALL;
         candidate = candidate->next_definition) {
        Programs more = combine(program->sets, covered, candidate->programs, true);
        if (more != covered || candidate == first)
            g_ptr_array_add(needed, candidate);
        covered = more;
    }
    return program_choice(program, CHOICE_LINKER, needed);
}

Function *link_function(Program *program, const Function *from, Sym *sym)
{
    Function *first = sym->definitions;
    if (!first)
        return program_outside(program, sym);
    if (!from && first->next_definition)
        return for_any_program(program, first);
    if (!from || from->kind != FUNCTION_BODY || !first->next_definition)
        return !from || programs_meet(program, from->programs, first->programs) != PROGRAMS_NONE
                   ? first
                   : program_outside(program, sym);
    g_autoptr(GPtrArray) best = g_ptr_array_new();
    choose(program, from->unit, sym, best);
    return best->len ? program_choice(program, CHOICE_LINKER, best) : program_outside(program, sym);
}

static guint nearest_unit(Program *program, guint from, const Function *function)
{
    guint best = function->unit;
    for (guint i = 0; function->units && i < function->units->len; i++) {
        guint unit = g_array_index(function->units, guint, i);
        best = unit_affinity(program, from, unit) > unit_affinity(program, from, best) ? unit : best;
    }
    return best;
}

/* Collects the units that hold the external functions and variables that this one names. */
static void note_needs(Program *program, const Function *function, guint unit, GHashTable *needs)
{
    for (guint i = 0; function && i < function->body.key_count; i++) {
        Sym *sym = function->syms[i];
        if ((sym->symbol.flags & (SYMBOL_EXTERNAL | SYMBOL_INLINE)) != SYMBOL_EXTERNAL)
            continue;
        if (sym->symbol.kind == SYMBOL_VARIABLE)
            sym = program_sym(program, key_of(sym->symbol.key, "initialiser"));
        g_autoptr(GPtrArray) best = g_ptr_array_new();
        choose(program, unit, sym, best);
        if (best->len == 1 || (best->len && !(sym->symbol.flags & SYMBOL_C_LINKAGE)))
            g_hash_table_add(needs, GUINT_TO_POINTER(nearest_unit(program, unit, best->pdata[0])));
    }
}

static GHashTable **find_needs(Program *program)
{
    GHashTable **needs = g_new0(GHashTable *, program->facts->unit_count + 1);
    for (guint unit = 0; unit < program->facts->unit_count; unit++) {
        needs[unit] = g_hash_table_new(NULL, NULL);
        const FactUnit *facts = &program->facts->units[unit];
        for (guint i = 0; !facts->target && i < facts->own.count; i++)
            note_needs(program, program->by_record[facts->own.items[i]], unit, needs[unit]);
        for (guint i = 0; !facts->target && i < facts->shared.count; i++)
            note_needs(program, program->by_record[facts->shared.items[i]], unit, needs[unit]);
    }
    return needs;
}

/* Where the build names no targets, a program is what its main pulls in. No main pulls in another. */
static void pull_in(Program *program, GHashTable **needs, const bool *has_main, guint unit, Programs main)
{
    Programs *programs = program->sets->of_unit;
    programs[unit] = combine(program->sets, programs[unit], main, true);
    GHashTableIter iterator;
    gpointer key;
    for (g_hash_table_iter_init(&iterator, needs[unit]); g_hash_table_iter_next(&iterator, &key, NULL);) {
        guint needed = GPOINTER_TO_UINT(key);
        if (!has_main[needed] && !program->facts->units[needed].target &&
            programs_meet(program, programs[needed], main) == PROGRAMS_NONE)
            pull_in(program, needs, has_main, needed, main);
    }
}

static void claim_units(Program *program, const guint *mains, guint main_count)
{
    const Facts *facts = program->facts;
    g_autofree bool *has_main = g_new0(bool, facts->unit_count + 1);
    g_autoptr(GHashTable) targets = g_hash_table_new(g_str_hash, g_str_equal);
    bool any_unnamed = false;
    for (guint i = 0; i < main_count; i++) {
        has_main[mains[i]] = true;
        program->sets->of_unit[mains[i]] = only(program->sets, i);
        any_unnamed |= !facts->units[mains[i]].target;
        if (facts->units[mains[i]].target)
            g_hash_table_insert(targets, (char *)facts->units[mains[i]].target,
                                &program->sets->of_unit[mains[i]]);
    }
    GHashTable **needs = any_unnamed ? find_needs(program) : NULL;
    for (guint i = 0; needs && i < main_count; i++)
        pull_in(program, needs, has_main, mains[i], only(program->sets, i));
    for (guint unit = 0; unit < facts->unit_count; unit++) {
        const char *target = facts->units[unit].target;
        const Programs *named = target ? g_hash_table_lookup(targets, target) : NULL;
        Programs *programs = &program->sets->of_unit[unit];
        *programs = named ? *named : *programs == PROGRAMS_NONE ? PROGRAMS_ALL : *programs;
        if (needs)
            g_hash_table_unref(needs[unit]);
    }
    g_free(needs);
}

static void note_programs(Program *program, const Holding *holding)
{
    ProgramSets *sets = program->sets;
    Programs programs = PROGRAMS_NONE;
    for (guint i = 0; i < holding->units->len; i++)
        programs = combine(sets, programs, sets->of_unit[g_array_index(holding->units, guint, i)], true);
    for (guint i = 0; i < holding->list.count; i++) {
        Function *function = program->by_record[holding->list.items[i]];
        if (function)
            function->programs = combine(sets, function->programs, programs, true);
    }
}

void link_programs(Program *program)
{
    g_autoptr(GArray) holdings = list_holdings(program->facts);
    g_autoptr(GArray) mains = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < holdings->len; i++)
        note_units(program, &g_array_index(holdings, Holding, i), mains);
    for (guint i = 0; i < program->body_count; i++) {
        const Function *function = program->functions->pdata[i];
        if (function->has_namesakes)
            g_array_sort(function->units, compare_units);
    }
    g_array_sort(mains, compare_units);
    program->sets = program_sets_new(mains->len, program->facts->unit_count);
    claim_units(program, (const guint *)(void *)mains->data, mains->len);
    for (guint i = 0; i < holdings->len; i++)
        note_programs(program, &g_array_index(holdings, Holding, i));
}
