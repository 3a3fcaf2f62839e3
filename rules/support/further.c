#include "rules/support/further.h"

/* A copy of the path down to `place`, with `instead` there. */
static const Trace *path_with(Arena *arena, const Trace *path, const Trace *place, const Trace *instead)
{
    if (path == place)
        return instead;
    Trace step = *path;
    step.entry = 0;
    step.next = path_with(arena, path->next, place, instead);
    return arena_copy(arena, &step, sizeof step);
}

/* `tail` is the callee's way, or NULL. */
static Claim claim_at(Engine *engine, Claim claim, const Op *op, Function *callee, const Trace *tail)
{
    Arena *arena = engine->solver->arena;
    Trace step = {.function = claim.place->function,
                  .op = op,
                  .callee = callee,
                  .next = tail,
                  .length = (guint16)MIN(PROJECT_STEP + (tail ? tail->length : 0), G_MAXUINT16),
                  .evidence = tail ? tail->evidence : 0,
                  .programs = claim.place->programs};
    const Trace *place = arena_copy(arena, &step, sizeof step);
    claim.effect.path = path_with(arena, claim.effect.path, claim.place, place);
    claim.place = place;
    claim.is_guess = true;
    return claim;
}

static bool is_like(const Effect *effect, const Effect *like)
{
    if (like->kind == EFFECT_THROW)
        return exception_fits(effect->exception, like);
    return like->kind != EFFECT_EXIT || effect->subject == like->subject;
}

static const Trace *cheapest_way(Engine *engine, Function *callee, const Effect *like)
{
    const Effect *best = NULL;
    const Summary *summary = solver_summary(engine->solver, callee);
    FOR_EACH_EFFECT (effect, summary, like->kind)
        if (is_like(effect, like) && (!best || effect_cost(effect) < effect_cost(best)))
            best = effect;
    return best ? best->path : NULL;
}

static void add_call(Engine *engine, GArray *claims, Claim claim, const Op *op, Function *callee)
{
    const Effect *like = &claim.effect;
    if (!callee || !(callee->traits & effect_traits((EffectKind)like->kind)))
        return;
    bool is_modelled = callee->kind == FUNCTION_OUTSIDE || callee->model;
    if (is_modelled && like->kind == EFFECT_EXIT && like->subject->function != callee)
        return;
    const Trace *tail = is_modelled ? NULL : cheapest_way(engine, callee, like);
    if (!is_modelled && !tail)
        return;
    Claim found = claim_at(engine, claim, op, callee, tail);
    g_array_append_val(claims, found);
}

static bool is_own_event(const Claim *claim, const Op *op)
{
    if (claim->kind == CLAIM_LEAK)
        return op->kind == OP_RETURN;
    if (op->kind != OP_THROW || claim->kind != CLAIM_EVENT || claim->effect.kind != EFFECT_THROW)
        return false;
    return (op->flags & OP_ANY) ||
           exception_fits((Exception){.type = claim->place->function->syms[op->symbol]}, &claim->effect);
}

static void add_other_ops(Engine *engine, GArray *claims, Claim claim)
{
    const Function *function = claim.place->function;
    for (guint site = 0; function_is_project(function) && site < function_site_count(function); site++) {
        const Op *op = function_site(function, site);
        if (op == claim.place->op)
            continue;
        if (is_own_event(&claim, op)) {
            Claim found = claim_at(engine, claim, op, NULL, NULL);
            g_array_append_val(claims, found);
        } else if (op->kind == OP_CALL && claim.kind == CLAIM_EVENT) {
            add_call(engine, claims, claim, op, function->callees[site]);
        }
    }
    if (claim.kind == CLAIM_LEAK && claim.place->op) {
        Claim at_the_end = claim_at(engine, claim, NULL, NULL, NULL);
        g_array_append_val(claims, at_the_end);
    }
}

GArray *claims_like(Engine *engine, Claim claim, const Trace *place)
{
    GArray *claims = g_array_new(FALSE, FALSE, sizeof(Claim));
    claim.place = place;
    g_array_append_val(claims, claim);
    add_other_ops(engine, claims, claim);
    return claims;
}

static bool repeats_earlier(const GArray *claims, guint index)
{
    const Claim *claim = &g_array_index(claims, Claim, index);
    for (const Claim *earlier = (const Claim *)claims->data; earlier < claim; earlier++)
        if (earlier->place->function == claim->place->function &&
            earlier->effect.subject == claim->effect.subject &&
            exception_digest(earlier->effect.exception) == exception_digest(claim->effect.exception))
            return true;
    return false;
}

/* What the summary has comes first, so that no guess takes the steps that a new type needs. */
GArray *claims_of_all(Engine *engine, Function *function, Claim claim,
                      const Trace *(*place_of)(const Trace *))
{
    EffectKind kind = claim.effect.kind;
    g_autoptr(GPtrArray) effects = g_ptr_array_new();
    const Summary *summary = engine_summary(engine, function, effect_traits(kind));
    FOR_EACH_EFFECT (effect, summary, kind)
        if (place_of(effect->path))
            g_ptr_array_add(effects, (Effect *)effect);
    effects_sort(effects);
    GArray *claims = g_array_new(FALSE, FALSE, sizeof(Claim));
    for (guint i = 0; i < effects->len; i++) {
        claim.effect = *(const Effect *)effects->pdata[i];
        claim.place = place_of(claim.effect.path);
        g_array_append_val(claims, claim);
    }
    for (guint i = 0; i < effects->len; i++)
        if (!repeats_earlier(claims, i))
            add_other_ops(engine, claims, g_array_index(claims, Claim, i));
    return claims;
}
