#include "analyzer/confirm/trail/plan.h"

#include <string.h>

/* The rules whose story takes one thread to a wait that cannot end, or to an exception that ends the process.
 */
static const char *const own_faults[] = {"exit-deadlock",  "self-deadlock", "throwing-dealloc",
                                         "throwing-c-api", "throwing-init", NULL};
static const char *const waits_for_threads[] = {"join-deadlock", "exit-wait", "loader-deadlock", NULL};

const Step *plan_step(const Plan *plan, guint index)
{
    return plan->path->pdata[index];
}

Point plan_point(const Plan *plan, guint index)
{
    return g_array_index(plan->points, Point, index);
}

const Location *plan_point_location(const Plan *plan, guint index)
{
    Point point = plan_point(plan, index);
    return point.kind == POINT_TRIGGER ? &plan->finding->trigger.at : &plan_step(plan, point.step)->at;
}

bool plan_exits(const Plan *plan)
{
    return plan->fault && plan->fault->kind == STEP_EXIT;
}

const Step *plan_last_step(const Plan *plan)
{
    return plan_step(plan, plan->path->len - 1);
}

bool plan_waits_in_loop(const Plan *plan)
{
    return plan->wait->kind == STEP_TAKE && !plan->wait->callee && plan->route->len;
}

bool plan_ends_at_last_point(const Plan *plan)
{
    return !plan->fault || (plan_exits(plan) && !plan->fault->callee);
}

bool step_function_has(const Step *step, const Location *at)
{
    return at->file && g_strcmp0(step->at.file, at->file) == 0 &&
           (at->line == step->at.line || (step->first_line <= at->line && at->line <= step->last_line));
}

int plan_step_round(const Plan *plan, const Location *at)
{
    int index = (int)plan->path->len - 1;
    while (index >= 0 && !step_function_has(plan_step(plan, index), at))
        index--;
    return index;
}

/* The calls before a hold only say which lock it is. */
static void read_way(Plan *plan, const StoryPart *part)
{
    for (guint i = 0; i < part->steps->len; i++) {
        const Step *step = part->steps->pdata[i];
        if (step->kind == STEP_HOLD) {
            plan->hold = step->in_system_header ? NULL : step;
            g_ptr_array_set_size(plan->path, step->in_system_header ? (int)plan->path->len : 0);
        } else if (step->kind != STEP_OTHER && step->kind != STEP_HANDLER && !step->in_system_header) {
            g_ptr_array_add(plan->path, (void *)step);
        }
        if (step->kind == STEP_EXIT || step->kind == STEP_THROW)
            plan->fault = step;
    }
}

/* A handler that needs no registration has its step in its own function. */
static void read_route(Plan *plan, const StoryPart *part)
{
    guint end = part->steps->len - 1;
    while (end && ((const Step *)part->steps->pdata[end])->in_system_header)
        end--;
    plan->wait = part->steps->pdata[end];
    for (guint i = 0; i < end; i++) {
        const Step *step = part->steps->pdata[i];
        if (step->in_system_header)
            continue;
        if (step->kind == STEP_HANDLER && !g_str_equal(step->function, step->callee))
            plan->registration = step;
        if (step->kind == STEP_CALL || step->kind == STEP_IMPLICIT)
            g_ptr_array_add(plan->route, (void *)step);
    }
}

static void read_story(Plan *plan)
{
    const GPtrArray *parts = plan->finding->parts;
    for (guint i = 0; i < parts->len; i++) {
        const StoryPart *part = parts->pdata[i];
        if (part->thread || !part->steps->len)
            continue;
        if (!plan->hold && !plan->fault && !plan->wait)
            read_way(plan, part);
        StepKind last = ((const Step *)part->steps->pdata[part->steps->len - 1])->kind;
        if (last == STEP_TAKE || last == STEP_WAIT)
            read_route(plan, part);
    }
}

/* exit itself needs no help. If the fault is in a system header, the project's call leads to it. */
static const char *find_culprit(const Plan *plan)
{
    const Step *last = plan->fault && plan->path->len ? plan_last_step(plan) : NULL;
    if (!last || !last->callee || last->kind == STEP_IMPLICIT)
        return NULL;
    return plan_exits(plan) && g_str_has_suffix(last->callee, plan->fault->subject) ? NULL : last->callee;
}

/* A stop on the line that takes the lock comes before it is taken. */
static bool is_after_hold(const Plan *plan, const Location *at)
{
    const Step *hold = plan->hold;
    return !hold || !step_function_has(hold, at) || at->line != hold->at.line;
}

static void add_point(Plan *plan, PointKind kind, guint step)
{
    Point point = {kind, step};
    g_array_append_val(plan->points, point);
}

/* A name with a space, as a lambda's is, is not a symbol's. */
static void add_entry_points(Plan *plan, guint step)
{
    if (!strchr(plan_step(plan, step)->function, ' '))
        add_point(plan, POINT_SYMBOL, step);
    if (plan_step(plan, step)->first_line)
        add_point(plan, POINT_ENTRY, step);
}

/* The line of an implicit call is the end of a scope, where other things happen too. */
static void add_points(Plan *plan)
{
    const Location *trigger = &plan->finding->trigger.at;
    int tested = plan_step_round(plan, trigger);
    for (guint i = 0; i < plan->path->len; i++) {
        const Step *step = plan_step(plan, i);
        bool takes_lock = !i && plan->hold;
        if (!takes_lock)
            add_entry_points(plan, i);
        if ((int)i == tested && (!takes_lock || trigger->line > plan->hold->at.line))
            add_point(plan, POINT_TRIGGER, i);
        if (step->kind != STEP_IMPLICIT && is_after_hold(plan, &step->at))
            add_point(plan, POINT_LINE, i);
    }
    if (plan->culprit)
        add_point(plan, POINT_CALLEE, plan->path->len - 1);
}

Plan *plan_new(const Finding *finding)
{
    bool waits_for_thread = g_strv_contains(waits_for_threads, finding->rule);
    if (!waits_for_thread && !g_strv_contains(own_faults, finding->rule))
        return NULL;
    g_autoptr(Plan) plan = g_new0(Plan, 1);
    *plan = (Plan){.finding = finding,
                   .waits_for_thread = waits_for_thread,
                   .path = g_ptr_array_new(),
                   .route = g_ptr_array_new(),
                   .points = g_array_new(FALSE, FALSE, sizeof(Point))};
    read_story(plan);
    plan->culprit = find_culprit(plan);
    add_points(plan);
    bool has_end = plan->wait || (plan->fault && !plan_exits(plan));
    return has_end && (plan->hold || plan->path->len) ? g_steal_pointer(&plan) : NULL;
}

void plan_free(Plan *plan)
{
    g_ptr_array_unref(plan->path);
    g_ptr_array_unref(plan->route);
    g_array_unref(plan->points);
    g_free(plan);
}

const char *short_name(const char *qualified)
{
    const char *colon = strrchr(qualified, ':');
    return colon ? colon + 1 : qualified;
}
