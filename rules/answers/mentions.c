/* Which findings and candidates a function or a lock has a part in. */
#include "rules/answers/inquiry.h"

static char *refutation_text(const Look *look)
{
    const Effect *effect = &look->effect;
    const char *proof = look->trigger.text ? look->trigger.text : "no way to it can run";
    if (!effect->path)
        return g_strdup(proof);
    if (effect_is_exception(effect)) {
        g_autofree char *type = story_exception_name(effect);
        return g_strdup_printf("%s is not thrown from here: %s", type, proof);
    }
    if (!effect->held.lock)
        return g_strdup_printf("the way from here cannot run: %s", proof);
    g_autofree char *lock = lock_name(effect->held.lock);
    return g_strdup_printf("the way from here, with '%s' held, to %s cannot run: %s", lock,
                           look->then.kind == EFFECT_TAKE && effect->kind == EFFECT_EXIT
                               ? "a handler that locks it"
                           : effect->kind == EFFECT_TAKE ? "another lock call"
                                                         : "the fault",
                           proof);
}

static void mention(Inquiry *inquiry, const Finding *finding)
{
    if (g_hash_table_add(inquiry->told, (void *)finding))
        explanation_add_mention(inquiry->out, finding);
}

static void mention_candidate(Inquiry *inquiry, const Candidate *candidate)
{
    const Spark *proof = &candidate->look.trigger;
    if (!candidate->function || !g_hash_table_add(inquiry->told, (void *)candidate))
        return;
    if (candidate->look.is_refuted) {
        const Trace at = {.function = (Function *)candidate->function, .op = candidate->op};
        if (inquiry_has_room(inquiry))
            inquiry_refuted(inquiry, candidate->rule, &at,
                            proof->function ? story_location(proof->function, &(Op){.place = proof->place})
                                            : (Location){0},
                            refutation_text(&candidate->look));
        return;
    }
    Location at = story_location(candidate->function, candidate->op);
    const GPtrArray *findings = inquiry->desk->findings;
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (g_str_equal(finding->rule, candidate->rule) && finding_stands_for(finding, &at))
            mention(inquiry, finding);
    }
    g_free(at.file);
}

bool mention_candidates(Inquiry *inquiry, const char *rule, const Function *function, const Op *op)
{
    bool has_any = false;
    FOR_EACH (const Candidate, candidate, g_hash_table_lookup(inquiry->desk->candidates_in, function)) {
        if ((op && candidate->op != op) || !g_str_equal(candidate->rule, rule))
            continue;
        mention_candidate(inquiry, candidate);
        has_any = true;
    }
    return has_any;
}

typedef bool StepTest(const Step *step, const void *data);

static bool has_step(const GPtrArray *steps, StepTest *test, const void *data)
{
    for (guint i = 0; i < steps->len; i++)
        if (test(steps->pdata[i], data))
            return true;
    return false;
}

static bool story_has(const Finding *finding, StepTest *test, const void *data)
{
    for (guint i = 0; i < finding->parts->len; i++)
        if (has_step(((const StoryPart *)finding->parts->pdata[i])->steps, test, data))
            return true;
    return false;
}

/* `data` is a step with the function's name, file and extent. An outside function has no file. */
static bool is_in_function(const Step *step, const void *data)
{
    const Step *function = data;
    if (!function->at.file)
        return g_strcmp0(step->callee, function->function) == 0;
    return g_strcmp0(step->function, function->function) == 0 &&
           g_strcmp0(step->at.file, function->at.file) == 0 && function->first_line <= step->at.line &&
           step->at.line <= function->last_line;
}

void mention_for_functions(Inquiry *inquiry)
{
    const Desk *desk = inquiry->desk;
    const Walk *above = &inquiry->above;
    const Body *body = &((const Function *)above->functions->pdata[0])->body;
    const Step extent = {.at = inquiry->out->note->at,
                         .function = inquiry->out->note->function,
                         .first_line = body->first_line,
                         .last_line = body->last_line};
    for (guint i = 0; i < desk->findings->len; i++) {
        const Finding *finding = desk->findings->pdata[i];
        if (is_in_function(&(Step){.at = finding->at, .function = finding->function}, &extent) ||
            has_step(finding->other_places, is_in_function, &extent))
            mention(inquiry, finding);
    }
    for (guint i = 0; i < desk->findings->len; i++)
        if (story_has(desk->findings->pdata[i], is_in_function, &extent))
            mention(inquiry, desk->findings->pdata[i]);
    for (guint i = 0; extent.at.file && i < desk->candidates->len; i++) {
        const Candidate *candidate = &g_array_index(desk->candidates, Candidate, i);
        if (walk_starts_at(above, candidate->function) ||
            walk_is_passed(above, candidate->look.effect.path) ||
            walk_is_passed(above, candidate->look.then.path))
            mention_candidate(inquiry, candidate);
    }
}

/* Two statics can have one name, so the step must also be where this lock is taken. */
static bool takes_lock(const Step *step, const void *data)
{
    const GPtrArray *remarks = data;
    for (guint i = 0; (step->kind == STEP_HOLD || step->kind == STEP_TAKE) && i < remarks->len; i++) {
        const Remark *remark = remarks->pdata[i];
        if (remark->kind == REMARK_TAKER && location_compare(&remark->at, &step->at) == 0)
            return true;
    }
    return false;
}

static bool names_lock(const Step *step, const void *aliases)
{
    return (step->kind == STEP_HOLD || step->kind == STEP_TAKE) && step->subject &&
           names_have(aliases, step->subject);
}

void mention_for_lock(Inquiry *inquiry, const ChosenLock *lock)
{
    const Desk *desk = inquiry->desk;
    for (guint i = 0; i < desk->findings->len; i++) {
        const Finding *finding = desk->findings->pdata[i];
        bool is_subject = finding->subject && names_have(lock->aliases, finding->subject);
        bool is_declared_here = location_compare(&finding->subject_at, &inquiry->out->note->at) == 0;
        if ((is_subject && is_declared_here) ||
            ((is_subject || story_has(finding, names_lock, lock->aliases)) &&
             story_has(finding, takes_lock, inquiry->out->remarks)))
            mention(inquiry, finding);
    }
    for (guint i = 0; i < desk->candidates->len; i++) {
        const Candidate *candidate = &g_array_index(desk->candidates, Candidate, i);
        if (candidate->look.effect.held.lock && chosen_lock_is(lock, candidate->look.effect.held.lock))
            mention_candidate(inquiry, candidate);
    }
}
