/* Who takes a lock, and what is called under it. */
#include "rules/answers/inquiry.h"
#include "rules/engine/graph/graph.h"

Finding *note_of_lock(Engine *engine, const ChosenLock *lock)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 0; i < lock->aliases->len; i++)
        if (!g_str_equal(lock->aliases->pdata[i], lock->name))
            g_ptr_array_add(others, lock->aliases->pdata[i]);
    g_autofree char *list = quoted_names(others);
    Finding *note = finding_new("why", LEVEL_NOTE);
    note->at = story_declaration(engine, lock->named);
    note->function = g_strdup(lock->name);
    finding_say(note, NULL, "'%s' is a lock%s%s", lock->name, *list ? ", also seen as " : "", list);
    return note;
}

static void add_user(GPtrArray *users, GHashTable *seen, Function *function)
{
    if (function_is_project(function) && g_hash_table_add(seen, function))
        g_ptr_array_add(users, function);
}

/* Function *: all that may take it or hold it. */
static GPtrArray *find_users(const Solver *solver, const ChosenLock *lock)
{
    GPtrArray *users = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    FOR_EACH (Function, function, lock->named->mentions)
        add_user(users, seen, function);
    for (guint i = 0; i < solver->held_sites->len; i++)
        if (chosen_lock_is(lock, g_array_index(solver->held_sites, HeldSite, i).lock))
            add_user(users, seen, g_array_index(solver->held_sites, HeldSite, i).function);
    for (guint i = 0; i < solver->instances->len; i++)
        FOR_EACH_EFFECT (take, &((const Instance *)solver->instances->pdata[i])->summary, EFFECT_TAKE)
            if (chosen_lock_is(lock, take->subject) && trace_last_in_project(take->path))
                add_user(users, seen, trace_last_in_project(take->path)->function);
    return users;
}

static void remark_on_take(Inquiry *inquiry, const Deed *deed)
{
    g_autofree char *name = lock_name(deed->lock);
    char *callee = deed->callee ? story_name(deed->callee) : NULL;
    bool is_wrapped = deed->callee && function_is_project(deed->callee);
    char *text = g_strdup_printf("%s '%s'%s%s", deed->kind == DEED_TRY ? "tries to lock" : "locks", name,
                                 is_wrapped ? " through " : "", is_wrapped ? callee : "");
    Location at = story_location(deed->function, function_site(deed->function, deed->site));
    explanation_add_remark(inquiry->out,
                           (Remark){REMARK_TAKER, at, story_name(deed->function), text, callee, 0});
    /* A once's routine runs under it, and no site shows that. */
    if (site_action(deed->function, deed->site, ACTION_ONCE))
        remark_on_call(inquiry, REMARK_UNDER, deed->function, deed->site);
}

/* An unlock, or its wrapper. Another callee may do much before it releases the lock. */
static bool is_release(const ChosenLock *lock, const GArray *deeds, const HeldSite *held)
{
    const Function *callee = held->function->callees[held->site];
    bool releases = false;
    for (guint i = 0; callee && i < deeds->len; i++) {
        const Deed *deed = &g_array_index(deeds, Deed, i);
        if (deed->site == held->site && deed->kind != DEED_RELEASE)
            return false;
        releases |= deed->site == held->site && deed->lock == held->lock;
    }
    return releases && (!(callee->traits & (TRAIT_EXITS | TRAIT_THROWS)) ||
                        op_is_given(held->function, function_site(held->function, held->site), lock->named));
}

/* With `is_handed`, the function is given the lock, and has no name for it. */
static void remark_on_holder(Inquiry *inquiry, const ChosenLock *lock, Function *holder, bool is_handed,
                             GPtrArray *holds)
{
    const GPtrArray *own = sites_held(inquiry->desk->sites, holder);
    for (guint i = 0; i < own->len; i++) {
        HeldSite *held = own->pdata[i];
        bool is_it = is_handed ? term_object(held->lock)->kind == TERM_PARAMETER && !lock_sym(held->lock)
                               : chosen_lock_is(lock, held->lock);
        if (!is_it || function_site(holder, held->site)->kind == OP_STORE)
            continue;
        g_ptr_array_add(holds, held);
        if (!is_release(lock, sites_deeds(inquiry->desk->sites, holder), held))
            remark_on_call(inquiry, REMARK_UNDER, holder, held->site);
    }
}

static void remark_on_user(Inquiry *inquiry, const ChosenLock *lock, Function *user, GPtrArray *holds)
{
    const GArray *deeds = sites_deeds(inquiry->desk->sites, user);
    for (guint i = 0; i < deeds->len; i++) {
        const Deed *deed = &g_array_index(deeds, Deed, i);
        if ((deed->kind != DEED_TAKE && deed->kind != DEED_TRY) || !chosen_lock_is(lock, deed->lock))
            continue;
        remark_on_take(inquiry, deed);
        if (deed->callee && g_hash_table_add(inquiry->told, deed->callee))
            remark_on_holder(inquiry, lock, deed->callee, true, holds);
    }
    remark_on_holder(inquiry, lock, user, false, holds);
}

static void remark_on_handler(Inquiry *inquiry, const HandlerTake *entry)
{
    const Trace *at = take_site(inquiry->desk, entry->take);
    if (!at)
        return;
    g_autofree char *name = lock_name(entry->take->subject);
    g_autofree char *taker = story_name(at->function);
    bool is_own = at->function == entry->handler->code;
    explanation_add_remark(
        inquiry->out,
        (Remark){.kind = REMARK_HANDLER,
                 .at = story_location(at->function, at->op),
                 .function = story_handler_name(entry->handler),
                 .text = g_strdup_printf("locks '%s'%s%s", name, is_own ? "" : " in ", is_own ? "" : taker)});
}

GPtrArray *remark_on_lock(Inquiry *inquiry, const ChosenLock *lock)
{
    const Desk *desk = inquiry->desk;
    GPtrArray *holds = g_ptr_array_new();
    g_autoptr(GPtrArray) users = find_users(desk->engine->solver, lock);
    for (guint i = 0; i < users->len; i++)
        remark_on_user(inquiry, lock, users->pdata[i], holds);
    for (guint i = 0; i < desk->handler_takes->len; i++)
        if (chosen_lock_is(lock, ((const HandlerTake *)desk->handler_takes->pdata[i])->take->subject))
            remark_on_handler(inquiry, desk->handler_takes->pdata[i]);
    for (guint i = 0; i < inquiry->out->remarks->len; i++)
        inquiry->out->nests_locks |= ((const Remark *)inquiry->out->remarks->pdata[i])->marks & MARK_LOCK;
    return holds;
}
