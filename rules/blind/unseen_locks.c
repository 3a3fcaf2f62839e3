/* What reads like taking a lock, but leaves the engine with no lock held: a function with no body and no
 * model, a pointer with no target, or a body that is not understood. A take and its release are one family,
 * and one cause. */
#include "rules/blind/lock_pairs.h"
#include "rules/blind/lock_words.h"
#include "rules/blind/survey.h"
#include "rules/engine/graph/flow.h"
#include "rules/engine/program/control_flow.h"

#include <string.h>

enum { MAX_WAIT_DEPTH = 4 };

/* A function or a pointer that the project calls. */
typedef struct {
    const Sym *sym;
    Function *function; /* NULL for a pointer */
    LockWords words;
    GArray *places; /* SpotPlace: its calls */
    bool is_guard;  /* the constructor of one */
    bool is_unseen;
} Called;

typedef struct {
    Survey *survey;
    GHashTable *by_sym;   /* Sym * to Called *, or to NULL if it reads like nothing */
    GPtrArray *takes;     /* Called * */
    GHashTable *releases; /* a family to a List of Called */
    GHashTable *pairs;    /* see lock_pairs_find */
} Search;

static void called_free(gpointer data)
{
    Called *called = data;
    if (called)
        g_array_unref(called->places);
    g_free(called);
}

static bool is_bodiless_guard(const Function *function)
{
    return function && function->kind == FUNCTION_OUTSIDE && function_has(function, SYMBOL_CONSTRUCTOR) &&
           function->sym->owner && names_a_guard(sym_short_name(function->sym->owner));
}

static LockWords words_by_use(const Sym *sym, const Sym *release)
{
    LockWords named = lock_words(sym->symbol.name);
    return (LockWords){sym == release ? READS_LIKE_RELEASE : READS_LIKE_TAKE,
                       g_intern_string(release->symbol.name),
                       .pairs = 1,
                       .has_noun = true,
                       .is_shared = named.is_shared,
                       .is_try = named.is_try};
}

static Called *read_name(Search *search, const Sym *sym, Function *function)
{
    Called read = {sym, function, .is_guard = is_bodiless_guard(function)};
    const Sym *release = g_hash_table_lookup(search->pairs, sym);
    if (release)
        read.words = words_by_use(sym, release);
    else if (read.is_guard)
        read.words = (LockWords){READS_LIKE_TAKE, .family = g_intern_string(sym->symbol.name)};
    else if (!(sym->symbol.flags & (SYMBOL_CONSTRUCTOR | SYMBOL_DESTRUCTOR | SYMBOL_LAMBDA)))
        read.words = lock_words(sym->symbol.name);
    if (read.words.sense == READS_LIKE_NOTHING)
        return NULL;
    read.places = g_array_new(FALSE, FALSE, sizeof(SpotPlace));
    Called *called = g_memdup2(&read, sizeof read);
    if (read.words.sense == READS_LIKE_TAKE) {
        g_ptr_array_add(search->takes, called);
        return called;
    }
    List *others = g_hash_table_lookup(search->releases, read.words.family);
    list_push(search->survey->engine->codebase, &others, called);
    g_hash_table_insert(search->releases, (char *)read.words.family, others);
    return called;
}

static void note_call(Search *search, SpotPlace place, const Sym *sym, Function *callee)
{
    Called *called = NULL;
    if (!g_hash_table_lookup_extended(search->by_sym, sym, NULL, (void **)&called)) {
        called = read_name(search, sym, callee);
        g_hash_table_insert(search->by_sym, (void *)sym, called);
    }
    place.subject = sym->symbol.name;
    if (called)
        g_array_append_val(called->places, place);
}

static void note_callee(Search *search, SpotPlace place, Function *callee)
{
    for (guint i = 0; i < callee->target_count && !function_is_wide(callee); i++)
        note_callee(search, place, callee->targets[i]);
    if (callee->sym && !callee->model && !function_is_standard(callee))
        note_call(search, place, callee->sym, callee);
}

static void note_calls(Search *search, Function *function)
{
    for (guint site = 0; site < function_site_count(function); site++) {
        const Op *op = function_site(function, site);
        SpotPlace place = {function, op, NULL, NOT_EXPOSED};
        if (function->callees[site])
            note_callee(search, place, function->callees[site]);
        else if (op->kind == OP_CALL && value_sym(function, op->value) &&
                 !flow_is_complete(search->survey->engine->codebase, function, op->value))
            note_call(search, place, value_sym(function, op->value), NULL);
    }
}

/* The first argument that can name a lock, or G_MAXUINT. */
static guint lock_argument(const Called *called)
{
    const SpotPlace *call = (const SpotPlace *)called->places->data;
    for (guint i = called->is_guard; i < call->op->argument_count; i++) {
        ValueKind kind = call->function->body.values[op_argument(call->function, call->op, i)].kind;
        if (kind != VALUE_CONSTANT && kind != VALUE_STRING)
            return i;
    }
    return G_MAXUINT;
}

static bool is_given_a_lock(const Called *take)
{
    const SpotPlace *call = (const SpotPlace *)take->places->data;
    const Sym *sym = value_sym(call->function, op_argument(call->function, call->op, lock_argument(take)));
    return sym && (names_a_lock(sym_short_name(sym)) || (sym->type && names_a_lock(sym->type->symbol.name)));
}

static bool share_a_caller(const Called *take, const Called *release)
{
    for (guint i = 0; i < take->places->len; i++)
        for (guint k = 0; k < release->places->len; k++)
            if (g_array_index(take->places, SpotPlace, i).function ==
                g_array_index(release->places, SpotPlace, k).function)
                return true;
    return false;
}

static bool has_body(const Called *called)
{
    return called->function && called->function->kind == FUNCTION_BODY;
}

/* A semaphore that only others give back is a signal, so any verb but "lock" must be seen in a pair. */
static bool reads_like_a_lock(const Search *search, const Called *take)
{
    if (take->is_guard)
        return lock_argument(take) != G_MAXUINT;
    FOR_EACH (const Called, release, (List *)g_hash_table_lookup(search->releases, take->words.family))
        if ((release->words.pairs & take->words.pairs) && (take->words.has_noun || is_given_a_lock(take)) &&
            (take->words.is_plain || share_a_caller(take, release)))
            return true;
    return take->words.is_plain && !has_body(take) &&
           !(take->sym->symbol.flags & (SYMBOL_METHOD | SYMBOL_INERT));
}

/* A lock that a bound made it forget was recognised, and has a spot as that bound. */
static bool leaves_a_lock_held(Engine *engine, Function *function)
{
    const Summary *summary = engine_summary(engine, function, TRAIT_LOCKS | TRAIT_THREADS);
    for (Loss loss = 0; loss < LOSS_COUNT; loss++)
        if ((summary->losses >> loss & 1) && loss_removes(loss) == LOST_HOLDS)
            return true;
    for (guint i = 0; i < summary->outcome_count; i++)
        for (guint k = 0; k < summary->outcomes[i].hold_count; k++)
            if (hold_is_lock(engine, &summary->outcomes[i].holds[k]))
                return true;
    return false;
}

static bool locks_a_file(const Function *function)
{
    for (guint site = 0; site < function_site_count(function); site++) {
        const Function *callee = function->callees[site];
        if (callee && callee->sym && names_a_file_lock(callee->sym->symbol.name))
            return true;
    }
    return false;
}

/* Whether the body has its own means of waiting, whatever its callees have. */
static bool spins_or_retries(const Function *function)
{
    for (guint site = 0; site < function->body.op_count; site++) {
        const Op *op = &function->body.ops[site];
        if (op->kind == OP_UNSEEN || site_action(function, site, ACTION_SPIN) ||
            site_action(function, site, ACTION_UPDATE))
            return true;
    }
    for (guint i = 0; i < function->body.block_count; i++) {
        const Block *block = &function->body.blocks[i];
        if ((block->is_loop_test && block->end == END_BRANCH) ||
            (block->op_count && op_is_in_loop(function, &function->body.ops[block->first_op])))
            return true;
    }
    return false;
}

/* A function that cannot wait, such as the empty lock of a build without threads, hides nothing. */
static bool can_wait(const Function *function, guint depth)
{
    if (!function || model_action(function->model, ACTION_WAIT))
        return true;
    if (function->kind == FUNCTION_OUTSIDE)
        return !function->model && !function_has(function, SYMBOL_SYSTEM | SYMBOL_NORETURN);
    if (depth > MAX_WAIT_DEPTH || function->model || function_is_wide(function) || locks_a_file(function) ||
        (function->sym && function_is_standard(function)))
        return false;
    for (guint i = 0; i < function->target_count; i++)
        if (can_wait(function->targets[i], depth + 1))
            return true;
    for (guint site = 0; site < function_site_count(function); site++)
        if (function_site(function, site)->kind == OP_CALL && can_wait(function->callees[site], depth + 1))
            return true;
    return function->kind == FUNCTION_BODY && spins_or_retries(function);
}

static bool is_unseen(const Search *search, const Called *take)
{
    return reads_like_a_lock(search, take) &&
           (!has_body(take) ||
            (can_wait(take->function, 0) && !leaves_a_lock_held(search->survey->engine, take->function)));
}

/* A model for the inner lock is enough for a wrapper. A lock that waits by itself speaks for its slow path.
 */
static bool is_spoken_for(const Search *search, const Called *take)
{
    guint inner_calls = 0;
    for (guint i = 0; i < take->places->len; i++) {
        const Called *outer =
            g_hash_table_lookup(search->by_sym, g_array_index(take->places, SpotPlace, i).function->sym);
        inner_calls += outer && outer != take && outer->is_unseen && spins_or_retries(outer->function);
    }
    if (inner_calls == take->places->len)
        return true;
    for (guint i = 0; has_body(take) && i < search->takes->len; i++) {
        const Called *inner = search->takes->pdata[i];
        for (guint k = 0; inner != take && inner->is_unseen && k < inner->places->len; k++)
            if (g_array_index(inner->places, SpotPlace, k).function == take->function)
                return !spins_or_retries(take->function);
    }
    return false;
}

/* Without an argument to name it, the lock gets `made_up` as its name. */
static void append_row(GString *rows, const Called *called, const char *made_up)
{
    append_match(rows, called->sym->symbol.name);
    g_string_append(rows, called->words.sense == READS_LIKE_TAKE ? "\n    locks: " : "\n    unlocks: ");
    bool is_method = called->sym->symbol.flags & SYMBOL_METHOD;
    if (made_up)
        g_string_append(rows, made_up);
    else if (is_method && !lock_argument(called))
        g_string_append(rows, "this");
    else
        g_string_append_printf(rows, "%u", lock_argument(called) + !is_method);
    if (called->words.sense == READS_LIKE_TAKE && called->words.is_shared)
        g_string_append(rows, "\n    shared: true");
    if (called->words.sense == READS_LIKE_TAKE && called->words.is_try)
        g_string_append_printf(rows, "\n    try: %s # what it returns on success: zero or nonzero",
                               is_method ? "nonzero" : "zero");
}

static void append_guard_rows(GString *rows, const Called *constructor)
{
    const Sym *class = constructor->sym->owner;
    g_autofree char *destructor = g_strconcat(class->symbol.name, "::~", sym_short_name(class), NULL);
    g_string_append(rows, "\n    guards_all: true");
    append_match(rows, destructor);
    g_string_append(rows, "\n    unguards_all: true");
}

static gboolean have_one_name(gconstpointer a, gconstpointer b)
{
    return g_str_equal(((const Called *)a)->sym->symbol.name, ((const Called *)b)->sym->symbol.name);
}

static void add_member(GPtrArray *members, const Called *called)
{
    if (!g_ptr_array_find_with_equal_func(members, called, have_one_name, NULL))
        g_ptr_array_add(members, (void *)called);
}

/* The first take, the others and their releases. One that is understood needs a row too, or it would name
 * the lock otherwise than the rest. */
static GPtrArray *family_of(const Search *search, const Called *first)
{
    GPtrArray *members = g_ptr_array_new();
    add_member(members, first);
    for (guint i = 0; i < search->takes->len; i++) {
        const Called *take = search->takes->pdata[i];
        if (take->words.family == first->words.family && (take->words.pairs & first->words.pairs))
            add_member(members, take);
    }
    FOR_EACH (const Called, release, (List *)g_hash_table_lookup(search->releases, first->words.family))
        if (release->words.pairs & first->words.pairs)
            add_member(members, release);
    return members;
}

static char *remedy_for(const GPtrArray *members)
{
    const Called *first = members->pdata[0];
    g_autofree char *made_up = NULL;
    for (guint i = 0; i < members->len && !made_up; i++)
        if (lock_argument(members->pdata[i]) == G_MAXUINT)
            made_up = g_strconcat("the_", sym_short_name(first->sym), NULL);
    g_autoptr(GString) rows = g_string_new(NULL);
    for (guint i = 0; i < members->len; i++)
        append_row(rows, members->pdata[i], made_up);
    if (first->is_guard)
        append_guard_rows(rows, first);
    return remedy_with_models(
        "If it is a lock, add this to .exitlint.yml, with `recursive: true` if its holder "
        "may take it again.",
        rows);
}

static void add_spot(const Search *search, const Called *first, GArray *places)
{
    const char *why = has_body(first) ? "no lock is recognised in its body" : "it has no body and no model";
    g_autoptr(GPtrArray) members = family_of(search, first);
    for (guint i = 0; i < members->len; i++)
        g_hash_table_add(search->survey->lock_pointers, (void *)((const Called *)members->pdata[i])->sym);
    places_sort(places);
    spots_add(search->survey->spots, has_body(first) ? SPOT_UNRECOGNISED_LOCK : SPOT_UNMODELLED_LOCK, places,
              g_strdup_printf("'%s' %s like a lock, but %s", first->sym->symbol.name,
                              g_hash_table_contains(search->pairs, first->sym) ? "is used" : "reads",
                              first->function ? why : "it has no known target and no model"),
              remedy_for(members));
}

static void add_spots(const Search *search)
{
    g_auto(Groups) groups = groups_new();
    g_autoptr(GPtrArray) firsts = g_ptr_array_new();
    for (guint i = 0; i < search->takes->len; i++) {
        Called *take = search->takes->pdata[i];
        bool is_listed = take->is_unseen && !is_spoken_for(search, take);
        for (guint k = 0; is_listed && k < take->places->len; k++)
            groups_add(search->survey, &groups, take->words.family,
                       g_array_index(take->places, SpotPlace, k));
        if (firsts->len < groups.lists->len)
            g_ptr_array_add(firsts, take);
    }
    for (guint i = 0; i < firsts->len; i++)
        add_spot(search, firsts->pdata[i], groups.lists->pdata[i]);
}

void find_unseen_locks(Survey *survey)
{
    const Codebase *codebase = survey->engine->codebase;
    g_autoptr(GHashTable) by_sym = g_hash_table_new_full(NULL, NULL, NULL, called_free);
    g_autoptr(GPtrArray) takes = g_ptr_array_new();
    g_autoptr(GHashTable) releases = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) pairs = lock_pairs_find(codebase);
    Search search = {survey, by_sym, takes, releases, pairs};
    for (guint i = 0; i < codebase->body_count; i++)
        if (function_is_surveyed(codebase->functions->pdata[i]))
            note_calls(&search, codebase->functions->pdata[i]);
    for (guint i = 0; i < takes->len; i++)
        ((Called *)takes->pdata[i])->is_unseen = is_unseen(&search, takes->pdata[i]);
    add_spots(&search);
}
