#include "rules/engine/query/lock_identity.h"
#include "rules/hang/matching.h"

bool finding_is_of(const Finding *finding, const char *rule)
{
    return g_str_equal(finding->rule, rule);
}

bool location_is(const Location *at, const Function *function, const Op *op)
{
    return op && at->line == op->place.line && at->column == op->place.column &&
           g_strcmp0(at->file, function_file(function, op->place.file)) == 0;
}

bool location_is_in(const Location *at, const Function *function)
{
    const Body *body = &function->body;
    return at->line >= body->first_line && at->line <= body->last_line &&
           g_strcmp0(at->file, function_file(function, body->place.file)) == 0;
}

bool finding_is_at(const Finding *finding, const Function *function, const Op *op)
{
    for (guint i = 0; i <= finding->other_places->len; i++) {
        const Location *at = i ? &((const Step *)finding->other_places->pdata[i - 1])->at : &finding->at;
        if (op ? location_is(at, function, op) : location_is_in(at, function))
            return true;
    }
    return false;
}

bool finding_is_on(const Finding *finding, const Reading *reading)
{
    for (guint i = 0; reading && i < reading->hop_count; i++)
        if (reading->hops[i].op && finding_is_at(finding, reading->hops[i].function, reading->hops[i].op))
            return true;
    return false;
}

static bool is_on_path(const Step *step, const Trace *path)
{
    while (path && !location_is(&step->at, path->function, path->op))
        path = path->next;
    return path;
}

const Step *step_taking(const Finding *finding, StepKind kind, const Hold *hold)
{
    for (guint i = 0; i < finding->parts->len; i++) {
        const GPtrArray *steps = ((const StoryPart *)finding->parts->pdata[i])->steps;
        for (guint k = 0; k < steps->len; k++) {
            const Step *step = steps->pdata[k];
            if ((step->kind == kind || kind == STEP_OTHER) && !step->in_system_header &&
                is_on_path(step, hold->taken))
                return step;
        }
    }
    return NULL;
}

bool part_has_step(const StoryPart *part, StepKind kind)
{
    for (guint i = 0; i < part->steps->len; i++)
        if (((const Step *)part->steps->pdata[i])->kind == kind)
            return true;
    return false;
}

static bool is_on(const Step *step, const Reading *reading)
{
    for (guint i = 0; reading && i < reading->hop_count; i++)
        if (location_is(&step->at, reading->hops[i].function, reading->hops[i].op))
            return true;
    return false;
}

bool part_ends_on(const StoryPart *part, const Reading *reading)
{
    for (guint i = part->steps->len; i-- > 0;)
        if (!((const Step *)part->steps->pdata[i])->in_system_header)
            return is_on(part->steps->pdata[i], reading);
    return false;
}

guint steps_on(const Finding *finding, const Reading *reading)
{
    guint count = 0;
    for (guint i = 0; i < finding->parts->len; i++) {
        const GPtrArray *steps = ((const StoryPart *)finding->parts->pdata[i])->steps;
        for (guint k = 0; k < steps->len; k++)
            count += is_on(steps->pdata[k], reading);
    }
    return count;
}

bool names_lock(const char *name, const Term *lock)
{
    g_autofree char *own = lock_name(lock);
    return name && g_str_equal(last_name(name), last_name(own));
}
