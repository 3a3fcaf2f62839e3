#include "rules/engine/query/dispatch.h"

#include "rules/engine/program/link.h"

/* The steps of `path`, going on from its choice into the target that `rest` starts in. */
static const Trace *joined(Codebase *codebase, const Trace *path, const Trace *rest)
{
    Trace step = *path;
    step.next = path->next ? joined(codebase, path->next, rest) : rest;
    step.callee = path->next ? path->callee : rest->function;
    step.length = (guint16)MIN(path->length + rest->length, G_MAXUINT16);
    step.evidence |= rest->evidence;
    step.programs = programs_meet(codebase, path->programs, rest->programs);
    step.entry = 0;
    return arena_copy(codebase->arena, &step, sizeof step);
}

static void keep_cheapest(GPtrArray *takes, const Effect *take)
{
    for (guint i = 0; i < takes->len; i++) {
        const Effect *known = takes->pdata[i];
        if (known->subject != take->subject || known->mode != take->mode)
            continue;
        takes->pdata[i] = (void *)(effect_cost(take) < effect_cost(known) ? take : known);
        return;
    }
    g_ptr_array_add(takes, (void *)take);
}

static bool is_in_static(const Term *lock)
{
    return term_is_entry(lock) && !(lock->flags & TERM_HAS_PARAMETER);
}

const List *dispatch_takes(Engine *engine, const Effect *dispatch)
{
    const Function *choice = dispatch->subject->function;
    g_autoptr(GPtrArray) takes = g_ptr_array_new();
    for (guint i = 0; i < choice->target_count; i++) {
        const Summary *summary = engine_summary(engine, choice->targets[i], TRAIT_LOCKS);
        FOR_EACH_EFFECT (take, summary, EFFECT_TAKE)
            if (is_in_static(take->subject) && !take->when.released_count)
                keep_cheapest(takes, take);
    }
    List *found = NULL;
    for (guint i = 0; i < takes->len; i++) {
        Effect take = *(const Effect *)takes->pdata[i];
        take.path = joined(engine->codebase, dispatch->path, take.path);
        take.when = dispatch->when;
        list_push(engine->codebase, &found, arena_copy(engine->codebase->arena, &take, sizeof take));
    }
    return found;
}
