#include "rules/engine/program/link.h"

#include <string.h>
#include <xxhash.h>

enum { MAX_AMBIGUOUS = 8 };

struct ProgramSets {
    gsize size;          /* of one set, in bytes */
    GPtrArray *sets;     /* GBytes *, by ProgramSet */
    GArray *digests;     /* guint64, by ProgramSet */
    GHashTable *ids;     /* GBytes * to ProgramSet + 1 */
    ProgramSet *of_unit; /* PROGRAMS_NONE until some main claims the unit */
};

static ProgramSet intern(ProgramSets *sets, const guint8 *bits)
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
    sets->of_unit = g_new(ProgramSet, unit_count + 1);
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

static ProgramSet combine_bits(ProgramSets *sets, ProgramSet a, ProgramSet b, bool is_union)
{
    const guint8 *left = g_bytes_get_data(sets->sets->pdata[a], NULL);
    const guint8 *right = g_bytes_get_data(sets->sets->pdata[b], NULL);
    g_autofree guint8 *bits = g_malloc(sets->size);
    for (gsize i = 0; i < sets->size; i++)
        bits[i] = is_union ? left[i] | right[i] : left[i] & right[i];
    if (memcmp(bits, left, sets->size) == 0)
        return a;
    return memcmp(bits, right, sets->size) == 0 ? b : intern(sets, bits);
}

static ProgramSet combine(ProgramSets *sets, ProgramSet a, ProgramSet b, bool is_union)
{
    ProgramSet neutral = is_union ? PROGRAMS_NONE : PROGRAMS_ALL;
    if (a == b || b == neutral)
        return a;
    if (a == neutral)
        return b;
    if (a <= PROGRAMS_NONE || b <= PROGRAMS_NONE)
        return is_union ? PROGRAMS_ALL : PROGRAMS_NONE;
    return combine_bits(sets, a, b, is_union);
}

ProgramSet programs_meet(Codebase *codebase, ProgramSet a, ProgramSet b)
{
    return combine(codebase->sets, a, b, false);
}

guint64 programs_digest(const Codebase *codebase, ProgramSet programs)
{
    return g_array_index(codebase->sets->digests, guint64, programs);
}

GBytes *programs_to_bits(const Codebase *codebase, ProgramSet programs)
{
    return codebase->sets->sets->pdata[programs];
}

ProgramSet programs_from_bits(Codebase *codebase, const guint8 *bits, gsize size)
{
    return size == codebase->sets->size ? intern(codebase->sets, bits) : PROGRAMS_NONE;
}

static ProgramSet only(ProgramSets *sets, guint index)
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
static void note_units(Codebase *codebase, const Holding *holding, GArray *mains)
{
    const GArray *units = holding->units;
    Key main = key_of(0, "main");
    for (guint i = 0; i < holding->list.count; i++) {
        const Record *record = &codebase->facts->records[holding->list.items[i]];
        Function *function = codebase->by_record[holding->list.items[i]];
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
static guint unit_affinity(Codebase *codebase, guint from, guint to)
{
    const FactUnit *a = &codebase->facts->units[from];
    const FactUnit *b = &codebase->facts->units[to];
    const ProgramSet *programs = codebase->sets->of_unit;
    if (a->target && g_strcmp0(a->target, b->target) == 0)
        return 1U << 16;
    if (programs[from] != PROGRAMS_NONE && programs[to] != PROGRAMS_NONE &&
        programs_meet(codebase, programs[from], programs[to]) == PROGRAMS_NONE)
        return 0;
    bool same_folder = shared_folders(a->path, b->path) == shared_folders(b->path, b->path);
    return 1 + 2 * shared_folders(a->path, b->path) + same_folder;
}

static guint affinity(Codebase *codebase, guint from, const Function *to)
{
    guint best = to->units ? 0 : unit_affinity(codebase, from, to->unit);
    for (guint i = 0; to->units && i < MIN(to->units->len, 64); i++)
        best = MAX(best, unit_affinity(codebase, from, g_array_index(to->units, guint, i)));
    return best && !(to->body.flags & BODY_WEAK) ? best + (1U << 17) : best;
}

static bool same_source(const Function *a, const Function *b)
{
    return a->syms[a->body.place.file] == b->syms[b->body.place.file] &&
           a->body.place.line == b->body.place.line;
}

/* Adds the best definitions of `sym` for code in the unit. */
static void choose(Codebase *codebase, guint unit, Sym *sym, GPtrArray *best)
{
    guint highest = 1;
    for (Function *candidate = sym->definitions; candidate; candidate = candidate->next_definition) {
        bool is_own = is_in_unit(candidate, unit) && !(candidate->body.flags & BODY_WEAK);
        guint score = is_own ? G_MAXUINT : affinity(codebase, unit, candidate);
        if (score > highest)
            g_ptr_array_set_size(best, 0);
        highest = MAX(highest, score);
        if (score == highest && best->len < MAX_AMBIGUOUS &&
            !(best->len && same_source(best->pdata[best->len - 1], candidate)))
            g_ptr_array_add(best, candidate);
    }
}

/* Each program may have a class of its own by one name. A path keeps only the definition of its program. */
static Function *for_any_program(Codebase *codebase, Function *first)
{
    g_autoptr(GPtrArray) needed = g_ptr_array_new();
    ProgramSet covered = PROGRAMS_NONE;
    for (Function *candidate = first; candidate && covered != PROGRAMS_ALL;
         candidate = candidate->next_definition) {
        ProgramSet more = combine(codebase->sets, covered, candidate->programs, true);
        if (more != covered || candidate == first)
            g_ptr_array_add(needed, candidate);
        covered = more;
    }
    return codebase_choice(codebase, CHOICE_LINKER, needed);
}

Function *link_function(Codebase *codebase, const Function *from, Sym *sym)
{
    Function *first = sym->definitions;
    if (!first)
        return codebase_outside(codebase, sym);
    if (!from)
        return first->next_definition ? for_any_program(codebase, first) : first;
    if (from->kind != FUNCTION_BODY || !first->next_definition) {
        bool share_program = programs_meet(codebase, from->programs, first->programs) != PROGRAMS_NONE;
        return share_program ? first : codebase_outside(codebase, sym);
    }
    g_autoptr(GPtrArray) best = g_ptr_array_new();
    choose(codebase, from->unit, sym, best);
    return best->len ? codebase_choice(codebase, CHOICE_LINKER, best) : codebase_outside(codebase, sym);
}

static guint nearest_unit(Codebase *codebase, guint from, const Function *function)
{
    guint best = function->unit;
    for (guint i = 0; function->units && i < function->units->len; i++) {
        guint unit = g_array_index(function->units, guint, i);
        best = unit_affinity(codebase, from, unit) > unit_affinity(codebase, from, best) ? unit : best;
    }
    return best;
}

/* Collects the units that hold the external functions and variables that this one names. */
static void note_needs(Codebase *codebase, const Function *function, guint unit, GHashTable *needs)
{
    for (guint i = 0; function && i < function->body.key_count; i++) {
        Sym *sym = function->syms[i];
        if ((sym->symbol.flags & (SYMBOL_EXTERNAL | SYMBOL_INLINE)) != SYMBOL_EXTERNAL)
            continue;
        if (sym->symbol.kind == SYMBOL_VARIABLE)
            sym = sym_initialiser(codebase, sym);
        g_autoptr(GPtrArray) best = g_ptr_array_new();
        choose(codebase, unit, sym, best);
        if (best->len == 1 || (best->len && !(sym->symbol.flags & SYMBOL_C_LINKAGE)))
            g_hash_table_add(needs, GUINT_TO_POINTER(nearest_unit(codebase, unit, best->pdata[0])));
    }
}

static GHashTable **find_needs(Codebase *codebase)
{
    GHashTable **needs = g_new0(GHashTable *, codebase->facts->unit_count + 1);
    for (guint unit = 0; unit < codebase->facts->unit_count; unit++) {
        needs[unit] = g_hash_table_new(NULL, NULL);
        const FactUnit *facts = &codebase->facts->units[unit];
        for (guint i = 0; !facts->target && i < facts->own.count; i++)
            note_needs(codebase, codebase->by_record[facts->own.items[i]], unit, needs[unit]);
        for (guint i = 0; !facts->target && i < facts->shared.count; i++)
            note_needs(codebase, codebase->by_record[facts->shared.items[i]], unit, needs[unit]);
    }
    return needs;
}

/* Where the build names no targets, a program is what its main pulls in. No main pulls in another. */
static void pull_in(Codebase *codebase, GHashTable **needs, const bool *has_main, guint unit, ProgramSet main)
{
    ProgramSet *programs = codebase->sets->of_unit;
    programs[unit] = combine(codebase->sets, programs[unit], main, true);
    GHashTableIter iterator;
    gpointer key;
    for (g_hash_table_iter_init(&iterator, needs[unit]); g_hash_table_iter_next(&iterator, &key, NULL);) {
        guint needed = GPOINTER_TO_UINT(key);
        if (!has_main[needed] && !codebase->facts->units[needed].target &&
            programs_meet(codebase, programs[needed], main) == PROGRAMS_NONE)
            pull_in(codebase, needs, has_main, needed, main);
    }
}

static void pull_into_mains(Codebase *codebase, const guint *mains, guint main_count)
{
    guint unit_count = codebase->facts->unit_count;
    g_autofree bool *has_main = g_new0(bool, unit_count + 1);
    for (guint i = 0; i < main_count; i++)
        has_main[mains[i]] = true;
    g_autofree GHashTable **needs = find_needs(codebase);
    for (guint i = 0; i < main_count; i++)
        pull_in(codebase, needs, has_main, mains[i], only(codebase->sets, i));
    for (guint unit = 0; unit < unit_count; unit++)
        g_hash_table_unref(needs[unit]);
}

/* A unit is in the programs of its target's main. One that no main claims is library code. */
static void claim_by_target(Codebase *codebase, GHashTable *targets)
{
    for (guint unit = 0; unit < codebase->facts->unit_count; unit++) {
        const char *target = codebase->facts->units[unit].target;
        const ProgramSet *named = target ? g_hash_table_lookup(targets, target) : NULL;
        ProgramSet *programs = &codebase->sets->of_unit[unit];
        if (named)
            *programs = *named;
        else if (*programs == PROGRAMS_NONE)
            *programs = PROGRAMS_ALL;
    }
}

static void claim_units(Codebase *codebase, const guint *mains, guint main_count)
{
    g_autoptr(GHashTable) targets = g_hash_table_new(g_str_hash, g_str_equal);
    bool any_unnamed = false;
    for (guint i = 0; i < main_count; i++) {
        const char *target = codebase->facts->units[mains[i]].target;
        ProgramSet *programs = &codebase->sets->of_unit[mains[i]];
        *programs = only(codebase->sets, i);
        any_unnamed |= !target;
        if (target)
            g_hash_table_insert(targets, (char *)target, programs);
    }
    if (any_unnamed)
        pull_into_mains(codebase, mains, main_count);
    claim_by_target(codebase, targets);
}

static void note_programs(Codebase *codebase, const Holding *holding)
{
    ProgramSets *sets = codebase->sets;
    ProgramSet programs = PROGRAMS_NONE;
    for (guint i = 0; i < holding->units->len; i++)
        programs = combine(sets, programs, sets->of_unit[g_array_index(holding->units, guint, i)], true);
    for (guint i = 0; i < holding->list.count; i++) {
        Function *function = codebase->by_record[holding->list.items[i]];
        if (function)
            function->programs = combine(sets, function->programs, programs, true);
    }
}

void link_programs(Codebase *codebase)
{
    g_autoptr(GArray) holdings = list_holdings(codebase->facts);
    g_autoptr(GArray) mains = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < holdings->len; i++)
        note_units(codebase, &g_array_index(holdings, Holding, i), mains);
    for (guint i = 0; i < codebase->body_count; i++) {
        const Function *function = codebase->functions->pdata[i];
        if (function->has_namesakes)
            g_array_sort(function->units, compare_units);
    }
    g_array_sort(mains, compare_units);
    codebase->sets = program_sets_new(mains->len, codebase->facts->unit_count);
    claim_units(codebase, (const guint *)(void *)mains->data, mains->len);
    for (guint i = 0; i < holdings->len; i++)
        note_programs(codebase, &g_array_index(holdings, Holding, i));
}
