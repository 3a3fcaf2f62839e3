#include "rules/engine/program/link.h"

#include "rules/engine/program/program_sets.h"
#include "rules/engine/program/shim.h"

/* The affinities that outweigh, or are outweighed by, any nearness of folders. */
enum { OTHER_CONFIGURATION = 1, SAME_TARGET = 1 << 24, STRONG = 1 << 25 };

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

/* Whether it matters to the link in which of several units a function is. */
static bool depends_on_unit(const Function *function)
{
    if (!function_is_project(function))
        return false;
    bool depends = (function->flags & (SYMBOL_EXTERNAL | SYMBOL_INLINE)) == SYMBOL_EXTERNAL;
    for (guint i = 0; i < function->body.key_count && !depends; i++)
        depends = function->syms[i]->definitions && function->syms[i]->definitions->has_namesakes;
    return depends;
}

/* Gives an empty list of units to the functions that need one. */
static void start_unit_lists(Codebase *codebase, const GArray *holdings)
{
    g_autofree guint *counts = g_new0(guint, codebase->facts->record_count + 1);
    for (guint i = 0; i < holdings->len; i++) {
        const Holding *holding = &g_array_index(holdings, Holding, i);
        for (guint k = 0; k < holding->list.count; k++)
            counts[holding->list.items[k]] += holding->units->len;
    }
    for (guint i = 0; i < codebase->facts->record_count; i++) {
        Function *function = codebase->by_record[i];
        if (function && (function->has_namesakes || (counts[i] > 1 && depends_on_unit(function))))
            function->units = g_array_new(FALSE, FALSE, sizeof(guint));
    }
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
        if (function->units)
            g_array_append_vals(function->units, units->data, units->len);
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

/* One source in one target, with other flags. Such units are next to each other. */
static bool are_configurations(const Facts *facts, guint a, guint b)
{
    return b < facts->unit_count && g_str_equal(facts->units[a].path, facts->units[b].path) &&
           g_strcmp0(facts->units[a].target, facts->units[b].target) == 0;
}

static bool has_configurations(const Facts *facts, guint unit)
{
    return are_configurations(facts, unit, unit - 1) || are_configurations(facts, unit, unit + 1);
}

/* Whether it is another configuration of the source of `unit` that has the flags of `from`. */
static bool is_other_configuration(const Facts *facts, guint from, guint unit)
{
    guint other = unit;
    while (are_configurations(facts, unit, other - 1))
        other--;
    for (; are_configurations(facts, unit, other); other++)
        if (facts->units[other].flags == facts->units[from].flags)
            return other != unit;
    return false;
}

/* How likely it is that code in unit `from` is linked with unit `to`; 0 if it cannot be. */
static guint unit_affinity(Codebase *codebase, guint from, guint to)
{
    const FactUnit *a = &codebase->facts->units[from];
    const FactUnit *b = &codebase->facts->units[to];
    const ProgramSet *programs = codebase->sets->of_unit;
    if (programs[from] != PROGRAMS_NONE && programs[to] != PROGRAMS_NONE &&
        programs_meet(codebase, programs[from], programs[to]) == PROGRAMS_NONE)
        return 0;
    if (a->flags != b->flags && is_other_configuration(codebase->facts, from, to))
        return OTHER_CONFIGURATION;
    if (a->target && g_strcmp0(a->target, b->target) == 0)
        return SAME_TARGET;
    bool same_folder = shared_folders(a->path, b->path) == shared_folders(b->path, b->path);
    guint by_source = 1 + 2 * shared_folders(a->path, b->path) + same_folder;
    guint by_build = a->target && b->target ? MIN(shared_folders(a->target, b->target), G_MAXUINT8) : 0;
    return by_source << 8 | by_build;
}

static guint affinity(Codebase *codebase, guint from, const Function *to)
{
    guint best = to->units ? 0 : unit_affinity(codebase, from, to->unit);
    for (guint i = 0; to->units && i < MIN(to->units->len, 64); i++)
        best = MAX(best, unit_affinity(codebase, from, g_array_index(to->units, guint, i)));
    return best > OTHER_CONFIGURATION && !(to->body.flags & BODY_WEAK) ? best + STRONG : best;
}

static bool same_source(const Function *a, const Function *b)
{
    return a->syms[a->body.place.file] == b->syms[b->body.place.file] &&
           a->body.place.line == b->body.place.line;
}

static Function *own_definition(guint unit, const Sym *sym)
{
    Function *own = sym->definitions;
    while (own && !(is_in_unit(own, unit) && !(own->body.flags & BODY_WEAK)))
        own = own->next_definition;
    return own;
}

/* Of the copies of an inline function, the linker keeps any one. */
static bool is_copy_of_last(const GPtrArray *chosen, guint first, const Function *candidate)
{
    return chosen->len > first && function_has(candidate, SYMBOL_INLINE) &&
           same_source(chosen->pdata[chosen->len - 1], candidate);
}

/* Adds the best definitions of `sym` for code in the unit, up to `most`, and returns their affinity. */
static guint choose(Codebase *codebase, guint unit, const Sym *sym, guint most, GPtrArray *best)
{
    Function *own = own_definition(unit, sym);
    if (own) {
        g_ptr_array_add(best, own);
        return STRONG + SAME_TARGET;
    }
    guint first = best->len;
    guint highest = 1;
    for (Function *candidate = sym->definitions; candidate; candidate = candidate->next_definition) {
        guint score = affinity(codebase, unit, candidate);
        if (score > highest)
            g_ptr_array_set_size(best, (int)first);
        highest = MAX(highest, score);
        if (score == highest && best->len - first < most && !is_copy_of_last(best, first, candidate))
            g_ptr_array_add(best, candidate);
    }
    return highest;
}

/* Adds the definitions that belong to some of `wanted` which `covered` lacks, and returns what is covered
 * then. */
static ProgramSet cover(Codebase *codebase, const Sym *sym, bool weak, ProgramSet wanted, ProgramSet covered,
                        GPtrArray *best)
{
    for (Function *candidate = sym->definitions; candidate; candidate = candidate->next_definition) {
        if (function_is_library(candidate) || !(candidate->body.flags & BODY_WEAK) == weak)
            continue;
        ProgramSet more =
            programs_join(codebase, covered, programs_meet(codebase, wanted, candidate->programs));
        if (more != covered)
            g_ptr_array_add(best, candidate);
        covered = more;
    }
    return covered;
}

/* Code that is in several programs gets each one's definition, not just that of the nearest. */
static void choose_for_unit(Codebase *codebase, guint unit, const Sym *sym, guint most, GPtrArray *best)
{
    guint first = best->len;
    if (choose(codebase, unit, sym, most, best) >= STRONG + SAME_TARGET)
        return;
    ProgramSet covered = PROGRAMS_NONE;
    for (guint i = first; i < best->len; i++)
        covered = programs_join(codebase, covered, ((const Function *)best->pdata[i])->programs);
    ProgramSet wanted = codebase->sets->of_unit[unit];
    cover(codebase, sym, true, wanted, cover(codebase, sym, false, wanted, covered, best), best);
}

/* A function is stored once, though it may be in several targets and configurations. */
static void choose_for_function(Codebase *codebase, const Function *from, const Sym *sym, guint most,
                                GPtrArray *best)
{
    if (!from->units || !function_is_project(sym->definitions)) {
        choose_for_unit(codebase, from->unit, sym, most, best);
        return;
    }
    g_autofree bool *is_done = g_new0(bool, codebase->facts->unit_count);
    for (guint i = 0; i < from->units->len; i++) {
        guint unit = g_array_index(from->units, guint, i);
        if (!is_done[codebase->sets->alike[unit]])
            choose_for_unit(codebase, unit, sym, most, best);
        is_done[codebase->sets->alike[unit]] = true;
    }
}

/* Each program may have a class of its own by one name. A path keeps only the definition of its program. */
static Function *for_any_program(Codebase *codebase, Function *first)
{
    g_autoptr(GPtrArray) needed = g_ptr_array_new();
    ProgramSet covered = PROGRAMS_NONE;
    for (Function *candidate = first; candidate && covered != PROGRAMS_ALL;
         candidate = candidate->next_definition) {
        ProgramSet more = programs_join(codebase, covered, candidate->programs);
        if (more != covered || candidate == first)
            g_ptr_array_add(needed, candidate);
        covered = more;
    }
    return codebase_choice(codebase, CHOICE_LINKER, needed);
}

static Function *find_definition(Codebase *codebase, const Function *from, Sym *sym)
{
    Function *first = sym->definitions;
    if (!from)
        return first->next_definition ? for_any_program(codebase, first) : first;
    if (from->kind != FUNCTION_BODY || !first->next_definition)
        return programs_meet(codebase, from->programs, first->programs) != PROGRAMS_NONE ? first : NULL;
    g_autoptr(GPtrArray) best = g_ptr_array_new();
    choose_for_function(codebase, from, sym, MAX_AMBIGUOUS, best);
    return codebase_choice(codebase, CHOICE_LINKER, best);
}

/* Whether a body of the project's is what runs in place of a modelled function of the system's. */
static bool replaces_model(Codebase *codebase, const Function *from, Function *found)
{
    if (found->kind == FUNCTION_CHOICE) {
        bool all = true;
        for (guint i = 0; i < found->target_count; i++)
            all &= replaces_model(codebase, from, found->targets[i]);
        return all;
    }
    bool is_linked =
        from && from->kind == FUNCTION_BODY &&
        (from->unit == found->unit || affinity(codebase, from->unit, found) % STRONG >= SAME_TARGET);
    return !shim_yields(codebase, found, is_linked);
}

Function *link_function(Codebase *codebase, const Function *from, Sym *sym)
{
    Function *found = sym->definitions ? find_definition(codebase, from, sym) : NULL;
    bool is_outside = !found || (shim_is_possible(codebase, sym) && !replaces_model(codebase, from, found));
    return is_outside ? codebase_outside(codebase, sym) : found;
}

GPtrArray *link_left_out(Codebase *codebase, const Function *from, const Function *choice)
{
    GPtrArray *best = g_ptr_array_new();
    choose_for_function(codebase, from, choice->targets[0]->sym, G_MAXUINT, best);
    for (guint i = best->len; i-- > 0;)
        if (function_can_be(choice, best->pdata[i]))
            g_ptr_array_remove_index_fast(best, i);
    return best;
}

/* NULL if `programs` have none of it. */
static Function *part_in(Codebase *codebase, ProgramSet programs, Function *function)
{
    if (function->kind != FUNCTION_CHOICE || function->choice == CHOICE_FUNCTOR)
        return programs_meet(codebase, programs, function->programs) == PROGRAMS_NONE ? NULL : function;
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (guint i = 0; i < function->target_count; i++) {
        Function *part = part_in(codebase, programs, function->targets[i]);
        if (part)
            g_ptr_array_add(kept, part);
    }
    return codebase_choice(codebase, function->choice, kept);
}

Function *link_narrow(Codebase *codebase, const Function *from, Function *targets)
{
    Function *part =
        targets && from->programs != PROGRAMS_ALL ? part_in(codebase, from->programs, targets) : NULL;
    return part ? part : targets;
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

/* The configurations of one definition are all needed. Of a C name that is ambiguous, none is known to be. */
static void note_need(Codebase *codebase, const Sym *sym, guint unit, GHashTable *needs)
{
    g_autoptr(GPtrArray) best = g_ptr_array_new();
    choose(codebase, unit, sym, MAX_AMBIGUOUS, best);
    guint count = 0;
    while (count < best->len && same_source(best->pdata[0], best->pdata[count]))
        count++;
    for (guint i = 0; i < count && (count == best->len || !(sym->symbol.flags & SYMBOL_C_LINKAGE)); i++)
        g_hash_table_add(needs, GUINT_TO_POINTER(nearest_unit(codebase, unit, best->pdata[i])));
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
        if (!shim_is_possible(codebase, sym) || !shim_yields(codebase, sym->definitions, false))
            note_need(codebase, sym, unit, needs);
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
    programs[unit] = programs_join(codebase, programs[unit], main);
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
        pull_in(codebase, needs, has_main, mains[i], program_sets_only(codebase->sets, i));
    for (guint unit = 0; unit < unit_count; unit++)
        g_hash_table_unref(needs[unit]);
}

/* The programs of a target's mains, less those that are linked with another configuration of the unit. */
static ProgramSet programs_of_target(Codebase *codebase, const GArray *mains, guint unit)
{
    ProgramSet all = PROGRAMS_NONE;
    ProgramSet fitting = PROGRAMS_NONE;
    for (guint i = 0; i < mains->len; i++) {
        guint main = g_array_index(mains, guint, i);
        all = programs_join(codebase, all, codebase->sets->of_unit[main]);
        if (!is_other_configuration(codebase->facts, main, unit))
            fitting = programs_join(codebase, fitting, codebase->sets->of_unit[main]);
    }
    return fitting == PROGRAMS_NONE ? all : fitting;
}

/* A unit is in the programs of its target's mains. One that no main claims is library code. */
static void claim_by_target(Codebase *codebase, GHashTable *targets)
{
    for (guint unit = 0; unit < codebase->facts->unit_count; unit++) {
        const char *target = codebase->facts->units[unit].target;
        const GArray *mains = target ? g_hash_table_lookup(targets, target) : NULL;
        ProgramSet *programs = &codebase->sets->of_unit[unit];
        if (*programs == PROGRAMS_NONE)
            *programs = mains ? programs_of_target(codebase, mains, unit) : PROGRAMS_ALL;
    }
}

static void claim_units(Codebase *codebase, const guint *mains, guint main_count)
{
    g_autoptr(GHashTable) targets =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    bool any_unnamed = false;
    for (guint i = 0; i < main_count; i++) {
        const char *target = codebase->facts->units[mains[i]].target;
        codebase->sets->of_unit[mains[i]] = program_sets_only(codebase->sets, i);
        any_unnamed |= !target;
        if (target && !g_hash_table_contains(targets, target))
            g_hash_table_insert(targets, (char *)target, g_array_new(FALSE, FALSE, sizeof(guint)));
        if (target)
            g_array_append_val(g_hash_table_lookup(targets, target), mains[i]);
    }
    if (any_unnamed)
        pull_into_mains(codebase, mains, main_count);
    claim_by_target(codebase, targets);
}

static void find_alike(Codebase *codebase)
{
    ProgramSets *sets = codebase->sets;
    const Facts *facts = codebase->facts;
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    sets->alike = g_new(guint, facts->unit_count + 1);
    for (guint unit = 0; unit < facts->unit_count; unit++) {
        const FactUnit *own = &facts->units[unit];
        char *key =
            g_strdup_printf("%u %" G_GUINT64_FORMAT " %s", sets->of_unit[unit],
                            has_configurations(facts, unit) ? own->flags : 0, own->target ? own->target : "");
        gpointer first;
        if (!g_hash_table_lookup_extended(firsts, key, NULL, &first))
            first = GUINT_TO_POINTER(unit);
        g_hash_table_insert(firsts, key, first);
        sets->alike[unit] = GPOINTER_TO_UINT(first);
    }
}

static void note_programs(Codebase *codebase, const Holding *holding)
{
    ProgramSets *sets = codebase->sets;
    ProgramSet programs = PROGRAMS_NONE;
    for (guint i = 0; i < holding->units->len; i++)
        programs = programs_join(codebase, programs, sets->of_unit[g_array_index(holding->units, guint, i)]);
    for (guint i = 0; i < holding->list.count; i++) {
        Function *function = codebase->by_record[holding->list.items[i]];
        if (function)
            function->programs = programs_join(codebase, function->programs, programs);
    }
}

void link_programs(Codebase *codebase)
{
    g_autoptr(GArray) holdings = list_holdings(codebase->facts);
    g_autoptr(GArray) mains = g_array_new(FALSE, FALSE, sizeof(guint));
    start_unit_lists(codebase, holdings);
    for (guint i = 0; i < holdings->len; i++)
        note_units(codebase, &g_array_index(holdings, Holding, i), mains);
    for (guint i = 0; i < codebase->body_count; i++) {
        const Function *function = codebase->functions->pdata[i];
        if (function->units)
            g_array_sort(function->units, compare_units);
    }
    g_array_sort(mains, compare_units);
    codebase->sets = program_sets_new(mains->len, codebase->facts->unit_count);
    claim_units(codebase, (const guint *)(void *)mains->data, mains->len);
    find_alike(codebase);
    for (guint i = 0; i < holdings->len; i++)
        note_programs(codebase, &g_array_index(holdings, Holding, i));
}

ProgramSet link_programs_of_unit(const Codebase *codebase, guint unit)
{
    return codebase->sets->of_unit[unit];
}

bool link_unit_has_main(const Codebase *codebase, guint unit)
{
    RecordList own = codebase->facts->units[unit].own;
    for (guint i = 0; i < own.count; i++)
        if (codebase->by_record[own.items[i]] && function_is_main(codebase->by_record[own.items[i]]))
            return true;
    return false;
}
