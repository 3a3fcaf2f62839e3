#include "rules/engine/summary/invariants.h"

#define REQUIRE(condition, invariant)                                                                        \
    do {                                                                                                     \
        if (!(condition))                                                                                    \
            return invariant;                                                                                \
    } while (0)

#define REQUIRE_SOUND(check)                                                                                 \
    do {                                                                                                     \
        const char *breach = (check);                                                                        \
        if (breach)                                                                                          \
            return breach;                                                                                   \
    } while (0)

static const char *counts_breach(guint constraints, guint cells, guint holds, guint released)
{
    REQUIRE(constraints <= MAX_CONSTRAINTS && cells <= MAX_CELLS && holds <= MAX_HOLDS &&
                released <= MAX_RELEASED,
            "a state's counts are within its arrays");
    return NULL;
}

static const char *constraints_breach(const Constraint *constraints, guint count)
{
    for (guint i = 0; i < count; i++) {
        REQUIRE(constraints[i].term && constraints[i].range, "a constraint says something about a term");
        REQUIRE(!range_is_empty(constraints[i].range), "an impossible path is not followed");
        for (guint k = 0; k < i; k++)
            REQUIRE(constraints[k].term != constraints[i].term, "a term has one constraint");
    }
    return NULL;
}

static const char *cells_breach(const Cell *cells, guint count)
{
    for (guint i = 0; i < count; i++) {
        REQUIRE(cells[i].address && cells[i].value, "a cell has an address and a value");
        for (guint k = 0; k < i; k++)
            REQUIRE(cells[k].address != cells[i].address, "an address has one cell");
    }
    return NULL;
}

static const char *hold_breach(const Hold *hold)
{
    REQUIRE(hold->lock && hold->taken, "a hold has a lock and a witness");
    return NULL;
}

static const char *snapshot_breach(const Snapshot *snapshot)
{
    REQUIRE_SOUND(counts_breach(snapshot->constraint_count, snapshot->cell_count, snapshot->hold_count,
                                snapshot->released_count));
    REQUIRE_SOUND(constraints_breach(snapshot->constraints, snapshot->constraint_count));
    REQUIRE_SOUND(cells_breach(snapshot->cells, snapshot->cell_count));
    for (guint i = 0; i < snapshot->hold_count; i++)
        REQUIRE_SOUND(hold_breach(&snapshot->holds[i]));
    return NULL;
}

const char *states_breach(const State *states, guint limit)
{
    guint count = 0;
    for (const State *state = states; state; state = state->next) {
        REQUIRE(++count <= limit, "a list of states is within its bound");
        /* A view has narrower counts, which could hide one that has wrapped round. */
        REQUIRE_SOUND(counts_breach(state->constraint_count, state->cell_count, state->hold_count,
                                    state->released_count));
        Snapshot view = state_view(state);
        REQUIRE_SOUND(snapshot_breach(&view));
    }
    return NULL;
}

/* The rest of a witness was checked in the summary that it came from. */
static const char *witness_breach(const Trace *step, const Function *function)
{
    REQUIRE(step->function == function, "a witness starts in the function that has it");
    const Trace *rest = step->next;
    REQUIRE(!rest || (step->length >= rest->length && !(rest->evidence & ~step->evidence)),
            "a step's length and evidence cover the rest of its witness");
    return NULL;
}

static const char *outcome_breach(const Snapshot *outcome, const Function *function)
{
    REQUIRE_SOUND(snapshot_breach(outcome));
    for (guint i = 0; i < outcome->cell_count; i++) {
        const Term *object = term_object(outcome->cells[i].address);
        REQUIRE(object->kind != TERM_LOCAL || object->number == RETURN_LOCAL,
                "an outcome has no local but the result");
    }
    for (guint i = 0; i < outcome->hold_count; i++) {
        REQUIRE(term_object(outcome->holds[i].lock)->kind != TERM_LOCAL, "an outcome holds no local lock");
        REQUIRE_SOUND(witness_breach(outcome->holds[i].taken, function));
    }
    return NULL;
}

static const char *effect_breach(const Effect *effect, const Function *function)
{
    REQUIRE(effect->path, "an effect has a witness");
    REQUIRE(effect_rises(effect) || !effect->context, "only an effect that rises has a context");
    REQUIRE_SOUND(witness_breach(effect->context ? effect->context : effect->path, function));
    REQUIRE_SOUND(effect->held.lock ? hold_breach(&effect->held) : NULL);
    REQUIRE_SOUND(snapshot_breach(&effect->when));
    for (guint i = 0; i < effect->when.constraint_count; i++)
        REQUIRE(term_is_entry(effect->when.constraints[i].term), "an effect's condition is in entry terms");
    return NULL;
}

static const char *wishes_breach(const Term *const *terms, guint count)
{
    for (guint i = 0; i < count; i++)
        REQUIRE(term_is_entry(terms[i]), "a summary asks its callers only about entry terms");
    return NULL;
}

const char *summary_breach(const Summary *summary, const Function *function)
{
    for (guint i = 0; i < summary->outcome_count; i++)
        REQUIRE_SOUND(outcome_breach(&summary->outcomes[i], function));
    for (guint i = 0; i < summary->effect_count; i++)
        REQUIRE_SOUND(effect_breach(summary->effects[i], function));
    for (guint i = 0; i < summary->settled_count; i++) {
        REQUIRE(effect_rises(summary->settled[i]), "only an effect that rises can settle");
        REQUIRE_SOUND(effect_breach(summary->settled[i], function));
    }
    REQUIRE_SOUND(wishes_breach(summary->sensitive, summary->sensitive_count));
    return wishes_breach(summary->called, summary->called_count);
}
