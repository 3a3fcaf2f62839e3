/* From a claim's witness to the legs that a replay follows. */
#include "rules/engine/refute/search.h"

static Leg *keep(Arena *arena, Leg leg)
{
    return arena_copy(arena, &leg, sizeof leg);
}

static Leg guided_leg(const Claim *claim, const Trace *step)
{
    Leg leg = {.claim = claim,
               .function = step->function,
               .op = step->op,
               .callee = step->callee,
               .is_certain = true};
    for (step = step->next; step && step->function->kind != FUNCTION_BODY; step = step->next) {
        leg.is_certain &= !choice_evidence(step->function);
        leg.callee = step->callee;
    }
    return leg;
}

const Trace *first_in_body(const Trace *step)
{
    while (step && step->function->kind != FUNCTION_BODY)
        step = step->next;
    return step;
}

static Leg *open_leg(Arena *arena, const Claim *claim)
{
    Leg *open = keep(arena, (Leg){.kind = LEG_OPEN, .claim = claim});
    open->next = open;
    return open;
}

static Leg *guided_legs(Arena *arena, const Claim *claim, const Trace *step, const Leg *last)
{
    step = first_in_body(step);
    if (!step)
        return (Leg *)last;
    Leg *leg = keep(arena, guided_leg(claim, step));
    leg->next = guided_legs(arena, claim, step->next, last);
    return leg;
}

/* A rule has a candidate for each place at which an effect begins to rise, so that place stays. */
static Leg *path_legs(Arena *arena, const Claim *claim, bool is_open)
{
    const Effect *effect = &claim->effect;
    Leg *first = guided_legs(arena, claim, effect->path, NULL);
    if (!first)
        return NULL;
    first->starts_path = true;
    if (claim->kind == CLAIM_LEAK)
        first->op = NULL;
    if (!is_open || claim->kind == CLAIM_LEAK)
        return first;
    Leg *last = first;
    while (claim->place && last->next && last->op != claim->place->op)
        last = (Leg *)last->next;
    last->next = open_leg(arena, claim);
    first->kind = effect_rises(effect) || claim->place ? LEG_GUIDED : LEG_OPEN;
    return first;
}

const Leg *legs_of(Arena *arena, const Claim *claim, bool is_open, const Trace *context)
{
    const Leg *path = path_legs(arena, claim, is_open);
    Leg *first = path ? guided_legs(arena, claim, context, path) : NULL;
    if (first)
        first->is_first = true;
    return first;
}

const Leg *leg_approaching(Arena *arena, const Leg *first)
{
    return keep(arena, (Leg){.kind = LEG_APPROACH, .claim = first->claim, .next = first});
}
