#include "analyzer/confirm/trail/trail.h"

static Mark *mark_line(Marks *marks, const Location *at)
{
    return at->file ? mark_lines(marks, at->file, at->line, at->line) : NULL;
}

static Mark *mark_entry(Marks *marks, const Step *step)
{
    return step->first_line ? mark_lines(marks, step->at.file, step->first_line, step->last_line) : NULL;
}

static Mark *mark_point(const Plan *plan, Marks *marks, guint index)
{
    Point point = plan_point(plan, index);
    const Step *step = plan_step(plan, point.step);
    switch (point.kind) {
    case POINT_SYMBOL:
        return mark_in_any_scope(marks, step->function);
    case POINT_ENTRY:
        return mark_entry(marks, step);
    case POINT_CALLEE:
        return mark_namesakes(marks, plan->culprit);
    default:
        return mark_line(marks, plan_point_location(plan, index));
    }
}

Trail *trail_new(const Plan *plan, Marks *marks, bool makes_call_fail)
{
    const Trigger *trigger = &plan->finding->trigger;
    Trail *trail = g_new(Trail, 1);
    *trail = (Trail){plan, marks, .points = g_ptr_array_new()};
    for (guint i = 0; i < plan->points->len; i++)
        g_ptr_array_add(trail->points, mark_point(plan, marks, i));
    trail->start = mark_entry(marks, plan->hold ? plan->hold : plan_step(plan, 0));
    trail->hold = plan->hold ? mark_line(marks, &plan->hold->at) : NULL;
    trail->handler = plan->registration ? mark_line(marks, &plan->registration->at) : NULL;
    trail->trigger = plan->path->len ? mark_line(marks, &trigger->at) : NULL;
    if (makes_call_fail && trigger->call.callee && plan->path->len)
        trail->failing = mark_namesakes(marks, trigger->call.callee);
    trail->ending = plan_exits(plan) ? mark_function(marks, plan->fault->subject) : NULL;
    return trail;
}

void trail_free(Trail *trail)
{
    g_ptr_array_unref(trail->points);
    g_free(trail);
}

static bool is_reached(const Mark *mark)
{
    return mark && mark->is_reached;
}

static bool is_in_first_function(const Trail *trail, guint point)
{
    return plan_point(trail->plan, point).step == 0 && plan_point(trail->plan, point).kind != POINT_CALLEE;
}

bool trail_has_started(const Trail *trail)
{
    bool has_code = trail->start && trail->start->has_code;
    for (guint i = 0; i < trail->points->len && is_in_first_function(trail, i); i++) {
        const Mark *mark = trail->points->pdata[i];
        if (mark->is_reached)
            return true;
        has_code |= mark->has_code && plan_point(trail->plan, i).kind == POINT_SYMBOL;
    }
    return !has_code || is_reached(trail->start) || is_reached(trail->hold);
}

bool trail_is_held(const Trail *trail)
{
    return !trail->hold || !trail->hold->has_code || trail->hold->is_reached;
}

static void switch_until_reached(Trail *trail, Mark *mark, bool is_wanted)
{
    mark_switch(trail->marks, mark, is_wanted && !is_reached(mark));
}

/* A second lock may go well at first, so its mark stays on. */
void trail_refresh(Trail *trail)
{
    bool is_open = !trail->is_closed;
    bool has_started = trail_has_started(trail);
    switch_until_reached(trail, trail->handler, true);
    switch_until_reached(trail, trail->start, is_open);
    switch_until_reached(trail, trail->hold, is_open);
    switch_until_reached(trail, trail->trigger, is_open && has_started);
    switch_until_reached(trail, trail->failing, is_open && has_started);
    for (guint i = 0; i < trail->points->len; i++) {
        bool is_wanted = is_open && trail_is_held(trail) && (has_started || is_in_first_function(trail, i));
        if (!trail->plan->fault && i + 1 == trail->points->len)
            mark_switch(trail->marks, trail->points->pdata[i], is_wanted);
        else
            switch_until_reached(trail, trail->points->pdata[i], is_wanted);
    }
}

void trail_close(Trail *trail)
{
    trail->is_closed = true;
    trail_refresh(trail);
}
