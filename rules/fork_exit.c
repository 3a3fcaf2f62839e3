#include "rules/engine/graph/stored.h"
#include "rules/engine/program/writes.h"
#include "rules/engine/query/order.h"
#include "rules/engine/query/path_actions.h"
#include "rules/rules.h"

/* The variables and fields that fork hooks touch. A hook that touches a lock is taken to reset it. */
static GHashTable *touched_by_hooks(Engine *engine)
{
    GHashTable *touched = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < engine->roles[ROLE_FORK_HOOK]->len; i++) {
        const Reach *reach =
            reach_from(engine, ((const Registration *)engine->roles[ROLE_FORK_HOOK]->pdata[i])->code);
        for (guint k = 0; k < reach->functions->len; k++) {
            const Function *function = reach->functions->pdata[k];
            for (guint key = 0; key < function->body.key_count; key++)
                g_hash_table_add(touched, function->syms[key]);
        }
    }
    return touched;
}

typedef struct {
    const Snapshot *exit; /* what the child has stored */
    GHashTable *touched;
} Child;

/* HandlerTake *: what handlers need and a child lacks. The threads that they join come before their locks. */
typedef struct {
    GPtrArray *all;
    GPtrArray *not_reset; /* by a hook */
    GHashTable *touched;
} Needs;

/* Whether a hook, or the child itself, has changed a flag that the handler tests. */
static bool is_changed_in_child(const Child *child, const Constraint *need)
{
    if (need->term->kind != TERM_INITIAL)
        return false;
    const Snapshot *exit = child->exit;
    for (guint i = 0; i < exit->cell_count; i++)
        if (store_contradicts(&exit->cells[i], need))
            return true;
    return g_hash_table_contains(child->touched, term_sym(need->term->left));
}

/* The handler may know that it is in a child: by a flag, or by the process's number. */
static bool is_skipped(const Child *child, const Effect *effect)
{
    for (guint i = 0; i < effect->when.constraint_count; i++)
        if (is_changed_in_child(child, &effect->when.constraints[i]))
            return true;
    return path_calls_first(effect->path, ACTION_OWN_PROCESS);
}

static bool is_lock_reset(const Child *child, const Effect *take)
{
    const Term *object = term_object(take->subject);
    return g_hash_table_contains(child->touched,
                                 object->kind == TERM_GLOBAL ? object->sym : lock_sym(take->subject)) ||
           is_skipped(child, take);
}

/* A hook that touches the handler's object, or anything that the joining function does, is taken to deal with
 * the thread. */
static bool is_thread_reset(const Child *child, const ExitHandler *handler, const Effect *join)
{
    const Trace *last = trace_last_in_project(join->path);
    for (guint key = 0; last && key < last->function->body.key_count; key++) {
        const Sym *sym = last->function->syms[key];
        bool is_data = sym->symbol.kind == SYMBOL_VARIABLE || sym->symbol.kind == SYMBOL_FIELD;
        if (is_data && !(sym->symbol.flags & SYMBOL_SYSTEM) && g_hash_table_contains(child->touched, sym))
            return true;
    }
    return g_hash_table_contains(child->touched, handler->object) || is_skipped(child, join);
}

static bool is_not_reset(const HandlerTake *need, void *child)
{
    return need->take->kind == EFFECT_JOIN ? !is_thread_reset(child, need->handler, need->take)
                                           : !is_lock_reset(child, need->take);
}

static GPtrArray *list_needs(Engine *engine)
{
    GPtrArray *needs = g_ptr_array_new();
    for (guint i = 0; i < engine->handlers->len; i++) {
        const ExitHandler *handler = engine->handlers->pdata[i];
        HandlerTake join = {handler, engine_effect(engine, handler->bound, EFFECT_JOIN)};
        if (join.take)
            g_ptr_array_add(needs, arena_copy(engine->codebase->arena, &join, sizeof join));
    }
    g_ptr_array_extend_and_steal(needs, engine_handler_takes(engine));
    return needs;
}

/* With no `child`, all that allows for one is ignored. */
static HandlerTake find_need(Engine *engine, const GPtrArray *needs, const Effect *hazard, Child *child)
{
    ProgramSet programs = engine_programs_of(engine, hazard);
    for (guint i = 0; i < needs->len; i++) {
        const HandlerTake *need = needs->pdata[i];
        bool runs = need->take->kind == EFFECT_JOIN
                        ? handler_ending(need->handler) == hazard->mode &&
                              engine_same_program(engine, programs, need->take->path->programs)
                        : handler_take_runs(engine, need, (Ending)hazard->mode, programs);
        if (runs && (!child || is_not_reset(need, child)))
            return *need;
    }
    return (HandlerTake){0};
}

/* Whether the fork needs a flag to be clear that registering the handler sets. */
static bool is_refused_by_then(Engine *engine, const Effect *hazard, const ExitHandler *handler)
{
    Terms *terms = engine->solver->terms;
    for (guint i = 0; handler->registrar && i < hazard->when.constraint_count; i++) {
        const Constraint *need = &hazard->when.constraints[i];
        Sym *flag = need->term->kind == TERM_INITIAL && need->term->left->kind == TERM_GLOBAL
                        ? need->term->left->sym
                        : NULL;
        if (flag && need->range == terms->zero && writes_include(handler->registrar->writes, flag) &&
            !stored_in(engine->codebase, terms, flag)->is_emptied)
            return true;
    }
    return false;
}

static void check(Reporter *reporter, const Effect *hazard, const Needs *known)
{
    Engine *engine = reporter->engine;
    ProgramSet programs = engine_programs_of(engine, hazard);
    const Trace *at = story_anchor(hazard);
    if (!at || !engine_has_threads(engine, programs))
        return;
    Claim claim = claim_of(hazard);
    HandlerTake needs = find_need(engine, known->not_reset, hazard, &(Child){&hazard->when, known->touched});
    if (!needs.take) {
        claim.evidence = EVIDENCE_ALLOWED_FOR;
        needs = find_need(engine, known->all, hazard, NULL);
    }
    if (!needs.take)
        return;
    claim.evidence |= is_refused_by_then(engine, hazard, needs.handler) ? EVIDENCE_ALLOWED_FOR : 0;
    claim.evidence |= ends_before_threads(engine, hazard->held.taken) ? EVIDENCE_THREAD_DONE : 0;
    g_autofree char *cause = cause_of_hold(&hazard->held);
    Look look = look_at(reporter, cause, claim);
    Finding *finding = report(reporter, cause, &look, effect_cost(hazard), at->function, at->op);
    if (!finding)
        return;
    hazard = &look.effect;
    StoryPart *child = finding_add_part(finding, "in the child", 0);
    story_add_step(child->steps, hazard->held.taken->function, hazard->held.taken->op, g_strdup("forks"));
    story_add_event(engine, finding, child, hazard);
    StoryPart *at_exit = finding_add_part(finding, "at exit", 0);
    story_add_handler(at_exit, needs.handler);
    const char *help = "leave the child by _exit, or reset the state in a pthread_atfork hook";
    if (needs.take->kind == EFFECT_JOIN) {
        finding_say(
            finding, help,
            "the child of a fork can exit, and an exit handler joins a thread that only the parent has");
        story_add_event(engine, finding, at_exit, needs.take);
        return;
    }
    finding_say(finding, help,
                "the child of a fork can exit, and an exit handler locks '%s', which no fork hook resets",
                finding_about_lock(reporter, finding, needs.take->subject));
    story_add_take(finding, at_exit, needs.take->path, needs.take->subject, "");
    story_assume(finding, g_strdup("another thread holds the lock at the fork"));
}

void fork_exit(Reporter *reporter)
{
    Engine *engine = reporter->engine;
    g_autoptr(GHashTable) touched = touched_by_hooks(engine);
    g_autoptr(GPtrArray) all = list_needs(engine);
    g_autoptr(GPtrArray) not_reset = handler_takes_that(all, is_not_reset, &(Child){&(Snapshot){0}, touched});
    for (guint i = 0; i < engine->hazards->len; i++) {
        const Effect *hazard = engine->hazards->pdata[i];
        if (hazard->kind == EFFECT_EXIT && (hazard->held.mode & HOLD_CHILD))
            check(reporter, hazard, &(Needs){all, not_reset, touched});
    }
}
