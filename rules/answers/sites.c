#include "rules/answers/sites.h"

#include "rules/engine/graph/classes.h"
#include "rules/engine/graph/flow.h"
#include "rules/engine/graph/graph.h"
#include "rules/engine/query/lock_identity.h"
#include "rules/views/drawing.h"
#include "rules/views/lock_sites.h"

struct Sites {
    Engine *engine;
    GHashTable *held;                   /* Function * to its sites_held */
    GHashTable *steps;                  /* Function * to a List of its LockSteps */
    GHashTable *deeds;                  /* cache: Function * to its sites_deeds */
    GHashTable *leads[DEED_KIND_COUNT]; /* cache: Function * to its sites_leads */
};

static gboolean same_held(gconstpointer left, gconstpointer right)
{
    const HeldSite *a = left;
    const HeldSite *b = right;
    return a->site == b->site && a->lock == b->lock;
}

static int compare_held(gconstpointer left, gconstpointer right)
{
    return (int)(*(const HeldSite *const *)left)->site - (int)(*(const HeldSite *const *)right)->site;
}

static void add_held(Sites *sites, const HeldSite *held)
{
    GPtrArray *own = g_hash_table_lookup(sites->held, held->function);
    if (!own)
        g_hash_table_insert(sites->held, held->function, own = g_ptr_array_new());
    if (!g_ptr_array_find_with_equal_func(own, held, same_held, NULL))
        g_ptr_array_add(own, arena_copy(sites->engine->codebase->arena, held, sizeof *held));
}

static void sort_held(G_GNUC_UNUSED gpointer function, gpointer held, G_GNUC_UNUSED gpointer data)
{
    g_ptr_array_sort(held, compare_held);
}

static GHashTable *index_steps(Engine *engine)
{
    GHashTable *by_function = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) all = real_lock_steps(engine);
    for (guint i = all->len; i-- > 0;) {
        LockStep *step = arena_copy(engine->codebase->arena, &g_array_index(all, LockStep, i), sizeof *step);
        List *steps = g_hash_table_lookup(by_function, step->function);
        list_push(engine->codebase, &steps, step);
        g_hash_table_insert(by_function, step->function, steps);
    }
    return by_function;
}

Sites *sites_new(Engine *engine)
{
    Sites *sites = g_new(Sites, 1);
    sites->engine = engine;
    sites->held = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    sites->deeds = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < DEED_KIND_COUNT; i++)
        sites->leads[i] = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    const GArray *all = engine->solver->held_sites;
    for (guint i = 0; i < all->len; i++)
        if (held_site_is_lock(engine, &g_array_index(all, HeldSite, i)))
            add_held(sites, &g_array_index(all, HeldSite, i));
    g_hash_table_foreach(sites->held, sort_held, NULL);
    sites->steps = index_steps(engine);
    return sites;
}

void sites_free(Sites *sites)
{
    g_hash_table_unref(sites->held);
    g_hash_table_unref(sites->steps);
    g_hash_table_unref(sites->deeds);
    for (guint i = 0; i < DEED_KIND_COUNT; i++)
        g_hash_table_unref(sites->leads[i]);
    g_free(sites);
}

const GPtrArray *sites_held(Sites *sites, const Function *function)
{
    static const GPtrArray none = {0};
    const GPtrArray *held = g_hash_table_lookup(sites->held, function);
    return held ? held : &none;
}

/* Of two deeds at one site, whether the second is the first again, as a path that knew less saw it. */
static bool covers(const Deed *a, const Deed *b)
{
    bool is_as_good = a->kind == b->kind || (a->kind == DEED_TAKE && b->kind == DEED_TRY);
    return a->site == b->site && is_as_good && a->exception.names == b->exception.names &&
           (a->lock == b->lock || !lock_sym(b->lock));
}

static void add_deed(GArray *deeds, Deed deed)
{
    for (guint i = deeds->len; i-- > 0;) {
        if (covers(&g_array_index(deeds, Deed, i), &deed))
            return;
        if (covers(&deed, &g_array_index(deeds, Deed, i)))
            g_array_remove_index(deeds, i);
    }
    g_array_append_val(deeds, deed);
}

static Exception modelled_exception(const Function *function, guint site, const Function *callee,
                                    const Action *throw)
{
    if (!throw)
        return (Exception){0};
    guint32 object = op_argument(function, function_site(function, site), operand_index(callee, throw->a));
    Sym *class = object ? class_built_in(function, object) : NULL;
    return (Exception){.type = class, .names = throw->names + (class && throw->names[1])};
}

static void add_modelled(GArray *deeds, Function *function, guint site, Function *callee)
{
    const Model *model = callee->model;
    guint32 traits = callee->kind == FUNCTION_OUTSIDE ? callee->traits : 0;
    const Action *exit = model_action(model, ACTION_EXIT);
    const Action *throw = model_action(function_throw_model(callee), ACTION_THROW);
    if (exit || (traits & TRAIT_EXITS))
        add_deed(deeds, (Deed){exit && exit->ending == ENDING_ABRUPT ? DEED_ABRUPT : DEED_EXIT, function,
                               site, .callee = callee});
    if ((throw || (traits & TRAIT_THROWS)) && !function_is_standard(function))
        add_deed(deeds, (Deed){DEED_THROW, function, site, callee,
                               .exception = modelled_exception(function, site, callee, throw)});
    if (model_action(model, ACTION_WAIT) || model_action(model, ACTION_JOIN) ||
        model_action(model, ACTION_RETAKE))
        add_deed(deeds, (Deed){DEED_WAIT, function, site, .callee = callee});
    for (guint i = 0; i < callee->target_count; i++)
        add_modelled(deeds, function, site, callee->targets[i]);
}

/* A callee that is handed a lock, and has given it back when it returns, does not know which it is. A wait is
 * only a wait, though it frees its lock meanwhile. */
static void add_locks(Sites *sites, GArray *deeds, Function *function)
{
    static const DeedKind kinds[] = {
        [LOCK_TAKE] = DEED_TAKE, [LOCK_TRY] = DEED_TRY, [LOCK_RELEASE] = DEED_RELEASE};
    FOR_EACH (const LockStep, step, g_hash_table_lookup(sites->steps, function))
        if (!site_action(function, step->site, ACTION_RETAKE))
            add_deed(deeds, (Deed){kinds[step->action], function, step->site, function->callees[step->site],
                                   .lock = step->lock});
    if (!function->instance || !function_is_project(function))
        return;
    FOR_EACH_EFFECT (take, &function->instance->summary, EFFECT_TAKE) {
        const Op *op = take->path->op;
        guint site = function_op_number(function, op) - 1;
        if (op && lock_sym(take->subject) && op_is_given(function, op, lock_sym(take->subject)) &&
            engine_takes_lock(sites->engine, take) && !site_action(function, site, ACTION_RETAKE))
            add_deed(deeds,
                     (Deed){DEED_TAKE, function, site, function->callees[site], .lock = take->subject});
    }
}

static int compare_deeds(gconstpointer left, gconstpointer right)
{
    return (int)((const Deed *)left)->site - (int)((const Deed *)right)->site;
}

const GArray *sites_deeds(Sites *sites, Function *function)
{
    GArray *deeds = g_hash_table_lookup(sites->deeds, function);
    if (deeds)
        return deeds;
    g_hash_table_insert(sites->deeds, function, deeds = g_array_new(FALSE, FALSE, sizeof(Deed)));
    for (guint site = 0; site < function_site_count(function) && body_is_followed(function); site++) {
        const Op *op = function_site(function, site);
        if (op->kind == OP_THROW && !(op->flags & OP_ANY) && !function_is_standard(function))
            add_deed(deeds, (Deed){DEED_THROW, function, site, .exception.type = function->syms[op->symbol]});
        if (function->callees[site])
            add_modelled(deeds, function, site, function->callees[site]);
    }
    add_locks(sites, deeds, function);
    g_array_sort(deeds, compare_deeds);
    return deeds;
}

/* A search from one function, the nearest first. */
typedef struct {
    Sites *sites;
    DeedKind kind;
    GArray *queue; /* Entry */
    GHashTable *seen;
    GArray *leads;
} Search;

typedef struct {
    Function *function;
    guint from, site; /* the entry that calls it, and where */
} Entry;

/* No trait says that a callee can end the process abruptly, nor that it has a throw behind a noexcept
 * function. */
static bool may_have(const Function *function, DeedKind kind)
{
    static const guint32 traits[DEED_KIND_COUNT] = {[DEED_EXIT] = TRAIT_EXITS, [DEED_THROW] = TRAIT_THROWS};
    bool is_ours = !function_is_wide(function) && !function_has(function, SYMBOL_SYSTEM);
    if (kind == DEED_ABRUPT || (kind == DEED_THROW && is_ours))
        return is_ours;
    return function->traits & (traits[kind] ? traits[kind] : TRAIT_LOCKS | TRAIT_THREADS);
}

guint site_callees(Codebase *codebase, Function *function, guint site, bool with_tasks, Function **callees)
{
    Callback callbacks[MAX_ARGUMENTS];
    guint count = 0;
    if (function->callees[site])
        callees[count++] = function->callees[site];
    for (guint i = 0, all = site_callbacks(codebase, function, site, callbacks); i < all; i++)
        if (callbacks[i].code && (with_tasks || !callbacks[i].only_throws))
            callees[count++] = callbacks[i].code;
    return count;
}

static void offer(Search *search, Entry entry)
{
    if (entry.function && entry.function->kind != FUNCTION_OUTSIDE &&
        may_have(entry.function, search->kind) && g_hash_table_add(search->seen, entry.function))
        g_array_append_val(search->queue, entry);
}

static const Trace *path_to(const Search *search, guint index, guint site)
{
    Codebase *codebase = search->sites->engine->codebase;
    const Entry *entries = (const Entry *)(void *)search->queue->data;
    const Trace *path = trace_from_site(codebase, entries[index].function, site, NULL);
    for (; index; index = entries[index].from)
        path = trace_from_site(codebase, entries[entries[index].from].function, entries[index].site, path);
    return path;
}

/* Those that a search for this kind goes on in. A wrapper's own deed is the same one again. */
static guint next_callees(Sites *sites, Function *function, guint site, DeedKind kind, Function **callees)
{
    const GArray *deeds = sites_deeds(sites, function);
    for (guint i = 0; kind >= DEED_TAKE && i < deeds->len; i++) {
        const Deed *deed = &g_array_index(deeds, Deed, i);
        if (deed->site == site && deed->kind == kind && !site_action(function, site, ACTION_ONCE))
            return 0;
    }
    return site_callees(sites->engine->codebase, function, site, kind == DEED_THROW, callees);
}

static void visit(Search *search, guint index)
{
    Function *function = g_array_index(search->queue, Entry, index).function;
    const GArray *deeds = sites_deeds(search->sites, function);
    for (guint i = 0; i < deeds->len; i++) {
        const Deed *deed = &g_array_index(deeds, Deed, i);
        if (deed->kind == search->kind)
            g_array_append_val(search->leads, ((Lead){*deed, path_to(search, index, deed->site)}));
    }
    for (guint i = 0; i < function->target_count; i++)
        offer(search, (Entry){function->targets[i], index, 0});
    for (guint site = 0; site < function_site_count(function) && body_is_followed(function); site++) {
        Function *callees[MAX_CALLEES];
        for (guint i = 0, count = next_callees(search->sites, function, site, search->kind, callees);
             i < count; i++)
            offer(search, (Entry){callees[i], index, site});
    }
}

const GArray *sites_leads(Sites *sites, Function *function, DeedKind kind)
{
    GArray *leads = g_hash_table_lookup(sites->leads[kind], function);
    if (leads)
        return leads;
    g_hash_table_insert(sites->leads[kind], function, leads = g_array_new(FALSE, FALSE, sizeof(Lead)));
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Search search = {sites, kind, queue, seen, leads};
    traits_compute(sites->engine->codebase, function);
    offer(&search, (Entry){.function = function});
    for (guint i = 0; i < queue->len; i++)
        visit(&search, i);
    return leads;
}

GArray *site_leads(Sites *sites, Function *function, guint site, DeedKind kind)
{
    Codebase *codebase = sites->engine->codebase;
    GArray *leads = g_array_new(FALSE, FALSE, sizeof(Lead));
    const GArray *deeds = sites_deeds(sites, function);
    for (guint i = 0; i < deeds->len; i++) {
        const Deed *deed = &g_array_index(deeds, Deed, i);
        if (deed->site == site && deed->kind == kind)
            g_array_append_val(leads, ((Lead){*deed, trace_from_site(codebase, function, site, NULL)}));
    }
    Function *callees[MAX_CALLEES];
    for (guint k = 0, count = next_callees(sites, function, site, kind, callees); k < count; k++) {
        const GArray *below = sites_leads(sites, callees[k], kind);
        for (guint i = 0; i < below->len; i++) {
            Lead lead = g_array_index(below, Lead, i);
            lead.path = trace_from_site(codebase, function, site, lead.path);
            g_array_append_val(leads, lead);
        }
    }
    return leads;
}

/* A summary has each wait with no time limit that can happen, and each join of a thread whose routine is
 * known. */
bool sites_may_wait(Sites *sites, Function *function, const Deed *wait)
{
    Engine *engine = sites->engine;
    if (model_action(wait->callee->model, ACTION_WAIT))
        return engine_effect(engine, function, EFFECT_WAIT);
    const Action *join = model_action(wait->callee->model, ACTION_JOIN);
    const Op *op = function_site(wait->function, wait->site);
    guint32 handle = join ? op_argument(wait->function, op, operand_index(wait->callee, join->a)) : 0;
    const Function *routine = handle && function_is_project(wait->function)
                                  ? flow_targets(engine->codebase, wait->function, handle)
                                  : NULL;
    const Summary *summary = engine_summary(engine, function, TRAIT_THREADS);
    FOR_EACH_EFFECT (effect, summary, EFFECT_JOIN)
        if (trace_end(effect->path)->op == op || function_can_be(routine, effect->subject->function))
            return true;
    return !routine;
}
