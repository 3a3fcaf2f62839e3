/* The words that outputs and stored results have for levels, verdicts and other kinds. */
#include "db/results/results.h"

static const char *const level_names[] = {"off", "note", "warning", "error", NULL};
static const char *const verdict_names[] = {"supported", "plausible", "unproven", NULL};
static const char *const trigger_kind_names[] = {"always", "outside", "invariant", "first-use", NULL};
static const char *const outcome_names[] = {"confirmed", "survived", "not-reached", "inconclusive", NULL};
static const char *const step_kind_names[] = {"other", "call", "implicit", "hold",    "take",
                                              "wait",  "exit", "throw",    "handler", NULL};

const char *level_name(Level level)
{
    return level_names[level];
}

/* -1 if `names`, which ends with NULL, lacks it. */
static int index_of(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    return -1;
}

bool level_parse(const char *name, Level *level)
{
    int index = index_of(level_names, name);
    if (index >= 0)
        *level = (Level)index;
    return index >= 0;
}

const char *verdict_name(Verdict verdict)
{
    return verdict_names[verdict];
}

const char *finding_verdict_name(const Finding *finding)
{
    bool is_judged = finding->trigger.text || finding->verdict != VERDICT_SUPPORTED;
    return is_judged ? verdict_names[finding->verdict] : NULL;
}

bool verdict_parse(const char *name, Verdict *verdict)
{
    int index = index_of(verdict_names, name);
    if (index >= 0)
        *verdict = (Verdict)index;
    return index >= 0;
}

const char *confirmation_outcome_name(ConfirmationOutcome outcome)
{
    return outcome_names[outcome];
}

bool confirmation_outcome_parse(const char *name, ConfirmationOutcome *outcome)
{
    int index = index_of(outcome_names, name);
    if (index >= 0)
        *outcome = (ConfirmationOutcome)index;
    return index >= 0;
}

const char *confirmation_caveat(const Confirmation *confirmation)
{
    return confirmation && confirmation->outcome == CONFIRMATION_CONFIRMED && confirmation->injected
               ? "the fault was injected, so this shows the consequence, and not that the trigger occurs"
               : NULL;
}

const char *step_kind_name(StepKind kind)
{
    return step_kind_names[kind];
}

bool step_kind_parse(const char *name, StepKind *kind)
{
    int index = index_of(step_kind_names, name);
    if (index >= 0)
        *kind = (StepKind)index;
    return index >= 0;
}

const char *trigger_kind_name(TriggerKind kind)
{
    return trigger_kind_names[kind];
}

bool trigger_kind_parse(const char *name, TriggerKind *kind)
{
    int index = index_of(trigger_kind_names, name);
    if (index >= 0)
        *kind = (TriggerKind)index;
    return index >= 0;
}
