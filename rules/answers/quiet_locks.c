/* Why nothing that a function does under a lock, its own or a caller's, is reported. */
#include "rules/answers/inquiry.h"
#include "rules/engine/graph/graph.h"

/* Of the ways from one site to the same kind of deed. More objects of a class than this are not told apart.
 */
enum { WAYS_OF_A_SITE = 2, FEW_OWNERS = 3 };

static const char *rule_for(DeedKind kind)
{
    return kind == DEED_TAKE ? "self-deadlock" : "exit-deadlock";
}

static bool is_deadly(const Effect *hazard)
{
    return !(hazard->held.mode & HOLD_CHILD) &&
           (hazard->kind == EFFECT_EXIT ||
            (hazard->kind == EFFECT_TAKE && hazard->held.lock == hazard->subject));
}

/* A wrapper's field is the same for all of a project's locks. */
static bool is_alike(const Term *a, const Term *b)
{
    const Sym *sym = lock_sym(a);
    if (!sym || sym != lock_sym(b))
        return a == b && term_object(a)->kind != TERM_FRESH;
    return lock_match(a, b) || !sym->owner || sym->owner->owner_count <= FEW_OWNERS;
}

/* A caller may have given the hazard's lock another name. */
static bool is_of_site(const Effect *hazard, const HeldSite *held, DeedKind kind)
{
    return hazard->path->op == function_site(held->function, held->site) && is_deadly(hazard) &&
           (hazard->kind == EFFECT_TAKE) == (kind == DEED_TAKE) &&
           (!lock_sym(held->lock) || lock_sym(held->lock) == lock_sym(hazard->held.lock));
}

static const List *hazards_at(const Inquiry *inquiry, const HeldSite *held)
{
    return g_hash_table_lookup(inquiry->desk->hazards, function_site(held->function, held->site));
}

/* Returns whether there are any. */
static bool explain_hazards(Inquiry *inquiry, const HeldSite *held, DeedKind kind)
{
    bool has_any = false;
    FOR_EACH (const Effect, hazard, hazards_at(inquiry, held))
        if (is_of_site(hazard, held, kind)) {
            explain_hazard(inquiry, hazard);
            has_any = true;
        }
    return has_any;
}

/* Whether the holder has the hazard, and all its callers rule it out. */
static bool is_left_to_callers(Engine *engine, const HeldSite *held, DeedKind kind)
{
    const Summary *summary = solver_summary(engine->solver, held->function);
    for (guint i = 0; i < summary->effect_count; i++)
        if (summary->effects[i]->held.lock && is_of_site(summary->effects[i], held, kind))
            return true;
    return false;
}

static bool is_recursive(Engine *engine, const HeldSite *held, const Trace *path)
{
    return hold_is_recursive(engine, &(Effect){.path = path, .held = {held->lock, path, .mode = held->mode}});
}

static char *goal_of(const Deed *deed)
{
    g_autofree char *name = deed->lock ? lock_name(deed->lock) : story_name(deed->callee);
    return deed->lock ? g_strdup_printf("a second lock of '%s'", name) : g_steal_pointer(&name);
}

/* The path runs with the lock held, and yet no summary has the event under it. */
static Reason reason_at_end(const HeldSite *held, const Lead *lead, const char *goal)
{
    const Deed *deed = &lead->deed;
    g_autofree char *lock = lock_name(held->lock);
    g_autofree char *other = deed->lock ? lock_name(deed->lock) : NULL;
    if (lead->path->evidence & EVIDENCE_WIDE)
        return (Reason){
            REASON_BLIND_SPOT,
            .text = g_strdup_printf(
                "a call with very many targets may lead from under '%s' to %s, and is not followed", lock,
                goal),
            .remedy = g_strdup("Check that way by hand; `exitlint path` shows it.")};
    if (deed->lock && !lock_may_match(deed->lock, held->lock))
        return (Reason){
            REASON_REFUTED,
            .text = g_strdup_printf("this locks '%s' under '%s', which is another lock", other, lock)};
    if (deed->lock)
        return (Reason){
            REASON_NONE_SEEN,
            .text = g_strdup_printf(
                "this may lock '%s' under '%s', but they are not seen to be one lock there", other, lock)};
    const Model *model = deed->callee->model;
    const Action *exit = model_action(model, ACTION_EXIT);
    if (exit && (exit->a.kind || exit->b.kind || model->case_count))
        return (Reason){
            REASON_REFUTED,
            .text = g_strdup_printf(
                "this leads to %s with '%s' held, but with these arguments that runs no exit handlers", goal,
                lock)};
    return (Reason){
        REASON_NONE_SEEN,
        .text = g_strdup_printf(
            "the calls lead from under '%s' to %s, but what is known of those on the way has no such exit",
            lock, goal)};
}

static void explain_end(Inquiry *inquiry, const HeldSite *held, const Lead *lead, const char *goal)
{
    const Trace *end = trace_last_in_project(lead->path);
    Reason reason = reason_at_end(held, lead, goal);
    reason.rule = g_strdup(rule_for(lead->deed.kind));
    reason.at = story_location(lead->path->function, lead->path->op);
    reason.test = story_location(end->function, end->op);
    explanation_add_reason(inquiry->out, reason);
}

static void explain_lead(Inquiry *inquiry, const HeldSite *held, const Lead *lead)
{
    Engine *engine = inquiry->desk->engine;
    DeedKind kind = lead->deed.kind;
    const char *rule = rule_for(kind);
    const Trace *end = trace_last_in_project(lead->path);
    g_autofree char *goal = goal_of(&lead->deed);
    g_autofree char *lock = lock_name(held->lock);
    if (kind == DEED_ABRUPT) {
        g_hash_table_add(inquiry->told, (void *)trace_end(lead->path)->op);
        inquiry_refuted(
            inquiry, rule, lead->path, story_location(end->function, end->op),
            g_strdup_printf("this can end the process with '%s' held, but %s runs no exit handlers", lock,
                            goal));
    } else if (kind == DEED_TAKE && is_recursive(engine, held, lead->path)) {
        inquiry_refuted(inquiry, rule, lead->path, story_location(end->function, end->op),
                        g_strdup_printf("this locks '%s' again, but it is recursive", lock));
    } else if (inquiry_cut(inquiry, rule, lead->path, held, goal) || explain_hazards(inquiry, held, kind)) {
        return;
    } else if (!is_left_to_callers(engine, held, kind)) {
        explain_end(inquiry, held, lead, goal);
    } else if (!inquiry_cut_above(inquiry, rule, lead->path, goal)) {
        inquiry_refuted(
            inquiry, rule, lead->path, (Location){0},
            g_strdup_printf("the way from here to %s is ruled out by what each caller passes", goal));
    }
}

static bool concerns(const HeldSite *held, const Lead *lead)
{
    return lead->path->programs != PROGRAMS_NONE &&
           (!lead->deed.lock || is_alike(held->lock, lead->deed.lock));
}

static const DeedKind kinds[] = {DEED_EXIT, DEED_TAKE, DEED_ABRUPT};

/* An assertion's abort is under nearly every lock. Any other is told once. */
static bool is_told_enough(const Inquiry *inquiry, const Lead *lead)
{
    const Deed *deed = &lead->deed;
    return deed->kind == DEED_ABRUPT &&
           (g_str_has_prefix(deed->callee->sym->symbol.name, "__") ||
            g_hash_table_contains(inquiry->told, function_site(deed->function, deed->site)));
}

/* Returns whether it has any way to such a deed. */
static bool explain_site(Inquiry *inquiry, const HeldSite *held, DeedKind kind)
{
    if (kind != DEED_ABRUPT && explain_hazards(inquiry, held, kind))
        return true;
    g_autoptr(GArray) leads = site_leads(inquiry->desk->sites, held->function, held->site, kind);
    guint count = 0;
    for (guint i = 0; i < leads->len && count < (kind == DEED_ABRUPT ? 1 : WAYS_OF_A_SITE); i++) {
        const Lead *lead = &g_array_index(leads, Lead, i);
        if (!concerns(held, lead) || is_told_enough(inquiry, lead))
            continue;
        count++;
        if (inquiry_has_room(inquiry))
            explain_lead(inquiry, held, lead);
    }
    return count;
}

void explain_held_site(Inquiry *inquiry, const HeldSite *held)
{
    const Function *callee = held->function->callees[held->site];
    inquiry->out->nests_locks |=
        callee && engine_effect(inquiry->desk->engine, (Function *)callee, EFFECT_TAKE);
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++)
        explain_site(inquiry, held, kinds[i]);
}

/* The nearest way through the function that was asked about. */
static void explain_caller(Inquiry *inquiry, const HeldSite *held, Function *callee, DeedKind kind)
{
    Codebase *codebase = inquiry->desk->engine->codebase;
    const GArray *leads = sites_leads(inquiry->desk->sites, walk_origin(&inquiry->above, callee), kind);
    inquiry->out->nests_locks |= kind == DEED_TAKE && leads->len && !g_array_index(leads, Lead, 0).path->next;
    FOR_EACH (const Effect, hazard, hazards_at(inquiry, held))
        if (is_of_site(hazard, held, kind) && walk_is_passed(&inquiry->above, hazard->path))
            return;
    for (guint i = 0; i < leads->len; i++) {
        Lead lead = g_array_index(leads, Lead, i);
        if (is_told_enough(inquiry, &lead) || !concerns(held, &lead))
            continue;
        lead.path = trace_from_site(codebase, held->function, held->site,
                                    walk_path(&inquiry->above, codebase, callee, lead.path));
        if (concerns(held, &lead) && inquiry_has_room(inquiry))
            explain_lead(inquiry, held, &lead);
        return;
    }
}

/* Returns whether any caller holds a lock. */
static bool explain_callers(Inquiry *inquiry)
{
    const Walk *above = &inquiry->above;
    bool has_any = false;
    for (guint i = 0; i < above->functions->len; i++) {
        Function *caller = above->functions->pdata[i];
        const GPtrArray *holds = sites_held(inquiry->desk->sites, caller);
        for (guint k = 0; k < holds->len && !walk_starts_at(above, caller); k++) {
            const HeldSite *held = holds->pdata[k];
            Function *callee = caller->callees[held->site];
            callee = walk_has(above, callee)
                         ? callee
                         : graph_indirect_callee(inquiry->desk->engine->codebase, caller, held->site);
            has_any |= walk_has(above, callee);
            for (gsize n = 0; n < G_N_ELEMENTS(kinds) && walk_has(above, callee); n++)
                explain_caller(inquiry, held, callee, kinds[n]);
        }
    }
    return has_any;
}

static bool holds_at(const GPtrArray *holds, guint site, const Term *lock)
{
    for (guint i = 0; i < holds->len; i++) {
        const HeldSite *held = holds->pdata[i];
        if (held->site == site && is_alike(held->lock, lock))
            return true;
    }
    return false;
}

/* The first of a site's leads that would matter if it held the lock. Its own take does not. */
static void explain_free_site(Inquiry *inquiry, const HeldSite *free, DeedKind kind)
{
    g_autoptr(GArray) leads = site_leads(inquiry->desk->sites, free->function, free->site, kind);
    for (guint i = 0; i < leads->len; i++) {
        const Lead *lead = &g_array_index(leads, Lead, i);
        if (!concerns(free, lead) || (kind == DEED_TAKE && !lead->path->next))
            continue;
        g_autofree char *lock = lock_name(free->lock);
        const Trace *next = lead->path->next;
        while (next && next->function->kind != FUNCTION_BODY)
            next = next->next;
        g_autofree char *callee = story_name(next ? next->function : lead->deed.callee);
        if (inquiry_has_room(inquiry))
            inquiry_no_path(inquiry, rule_for(kind), lead->path,
                            g_strdup_printf("'%s' is not held at this call of %s, which %s", lock, callee,
                                            kind == DEED_TAKE ? "locks it" : "can end the process"));
        return;
    }
}

/* Adds to `locks` (Term *) those that the function holds or takes itself. */
static void explain_own(Inquiry *inquiry, Function *function, GPtrArray *locks)
{
    const GPtrArray *holds = sites_held(inquiry->desk->sites, function);
    const GArray *deeds = sites_deeds(inquiry->desk->sites, function);
    guint first = locks->len;
    for (guint i = 0; i < holds->len; i++)
        explain_held_site(inquiry, holds->pdata[i]);
    for (guint i = 0; i < deeds->len; i++) {
        const Deed *deed = &g_array_index(deeds, Deed, i);
        if ((deed->kind == DEED_TAKE || deed->kind == DEED_TRY) &&
            !site_action(function, deed->site, ACTION_ONCE) && !g_ptr_array_find(locks, deed->lock, NULL))
            g_ptr_array_add(locks, (void *)deed->lock);
    }
    for (guint i = first; i < locks->len; i++)
        for (guint site = 0; site < function_site_count(function); site++)
            if (!holds_at(holds, site, locks->pdata[i])) {
                explain_free_site(inquiry, &(HeldSite){function, site, locks->pdata[i], 0}, DEED_EXIT);
                explain_free_site(inquiry, &(HeldSite){function, site, locks->pdata[i], 0}, DEED_TAKE);
            }
}

/* What a handler waits for matters wherever that is held. */
static void explain_handler_take(Inquiry *inquiry, const Effect *take)
{
    const Desk *desk = inquiry->desk;
    const GArray *all = desk->engine->solver->held_sites;
    g_autoptr(GHashTable) holders = g_hash_table_new(NULL, NULL);
    bool has_exit = false;
    for (guint i = 0; i < all->len; i++) {
        Function *holder = g_array_index(all, HeldSite, i).function;
        if (!is_alike(g_array_index(all, HeldSite, i).lock, take->subject) ||
            !g_hash_table_add(holders, holder))
            continue;
        const GPtrArray *holds = sites_held(desk->sites, holder);
        for (guint k = 0; k < holds->len; k++)
            if (is_alike(((const HeldSite *)holds->pdata[k])->lock, take->subject)) {
                has_exit |= explain_site(inquiry, holds->pdata[k], DEED_EXIT);
                g_ptr_array_add(inquiry->relied_on, holds->pdata[k]);
            }
    }
    g_autofree char *lock = lock_name(take->subject);
    if (!has_exit && inquiry_has_room(inquiry))
        inquiry_no_path(
            inquiry, "exit-deadlock", take_site(desk, take),
            g_strdup_printf("an exit handler locks '%s' here, but nothing exits while that is held", lock));
}

static void explain_without_ways(Inquiry *inquiry, const GPtrArray *locks, bool is_under_lock)
{
    Function *function = inquiry->above.functions->pdata[0];
    const Effect *exit = engine_effect(inquiry->desk->engine, function, EFFECT_EXIT);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < locks->len; i++) {
        g_autofree char *name = lock_name(locks->pdata[i]);
        names_add(names, name);
    }
    g_autofree char *list = quoted_names(names);
    if (locks->len)
        inquiry_no_path(inquiry, NULL, NULL,
                        g_strdup_printf("while it holds %s, it calls nothing that exits or takes the same "
                                        "lock, and no caller in sight holds that already",
                                        list));
    else if (is_under_lock)
        inquiry_no_path(
            inquiry, NULL, NULL,
            g_strdup("a caller holds a lock, but it leads to no exit and does not take that lock"));
    else if (exit)
        inquiry_no_path(inquiry, NULL, exit->path,
                        g_strdup("this can exit, but neither it nor any caller in sight holds a lock here"));
    else if (engine_effect(inquiry->desk->engine, function, EFFECT_TAKE))
        inquiry_no_path(
            inquiry, NULL, NULL,
            g_strdup(
                "what it calls takes locks, but neither it nor any caller in sight holds one meanwhile"));
}

void explain_locks(Inquiry *inquiry)
{
    const Desk *desk = inquiry->desk;
    const Walk *above = &inquiry->above;
    g_autoptr(GPtrArray) locks = g_ptr_array_new();
    for (guint i = 0; i < above->functions->len && walk_starts_at(above, above->functions->pdata[i]); i++)
        explain_own(inquiry, above->functions->pdata[i], locks);
    for (guint i = 0; i < desk->engine->hazards->len; i++) {
        const Effect *hazard = desk->engine->hazards->pdata[i];
        if (is_deadly(hazard) &&
            (walk_is_passed(above, hazard->path) || walk_is_passed(above, hazard->context)))
            explain_hazard(inquiry, hazard);
    }
    bool is_under_lock = explain_callers(inquiry);
    for (guint i = 0; i < desk->handler_takes->len; i++)
        if (walk_is_passed(above, ((const HandlerTake *)desk->handler_takes->pdata[i])->take->path))
            explain_handler_take(inquiry, ((const HandlerTake *)desk->handler_takes->pdata[i])->take);
    explain_without_ways(inquiry, locks, is_under_lock);
}
