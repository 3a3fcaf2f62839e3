#include "analyzer/confirm/course.h"

#include "analyzer/confirm/fault/inject.h"
#include "analyzer/confirm/fault/steer.h"

#define GO_ON "-exec-continue"

enum { MAX_TRIES = 20 };

struct Course {
    const Plan *plan;
    Injection injection;
    Gdb *gdb;
    Stacks *stacks;
    Marks *marks;
    Sighting *sighting;
    GPtrArray *points; /* Mark *, for each point of the plan */
    Mark *start;       /* the first function's entry, which switches on the marks of outside functions */
    Mark *hold, *handler, *trigger, *failing, *ending;
    guint thread;
    guint stepping; /* the thread that is on its way to the injection, or 0 */
    Steering *steering;
    guint tries; /* at steering */
};

/* A thread at a breakpoint. */
typedef struct {
    guint thread;
    guint64 address;
    GPtrArray *stack; /* read on first use */
} Stop;

static Mark *mark_line(Marks *marks, const Location *at)
{
    return at->file ? mark_lines(marks, at->file, at->line, at->line) : NULL;
}

static Mark *mark_entry(Marks *marks, const Step *step)
{
    return step->first_line ? mark_lines(marks, step->at.file, step->first_line, step->last_line) : NULL;
}

static Mark *mark_point(const Course *course, guint index)
{
    Point point = plan_point(course->plan, index);
    if (point.kind == POINT_CALLEE)
        return mark_namesakes(course->marks, course->plan->fault->callee);
    return point.kind == POINT_ENTRY ? mark_entry(course->marks, plan_step(course->plan, point.step))
                                     : mark_line(course->marks, plan_point_location(course->plan, index));
}

/* Outside functions such as `write` are called from everywhere, and each stop takes time. */
static void switch_outside_marks(Course *course, bool is_on)
{
    guint count = course->points->len;
    mark_switch(course->marks, course->failing, is_on);
    if (count && plan_point(course->plan, count - 1).kind == POINT_CALLEE)
        mark_switch(course->marks, course->points->pdata[count - 1], is_on);
}

Course *course_new(const Plan *plan, Injection injection, Gdb *gdb, Stacks *stacks, Marks *marks,
                   Sighting *sighting)
{
    const Trigger *trigger = &plan->finding->trigger;
    Course *course = g_new(Course, 1);
    *course = (Course){plan, injection, gdb, stacks, marks, sighting, .points = g_ptr_array_new()};
    for (guint i = 0; i < plan->points->len; i++)
        g_ptr_array_add(course->points, mark_point(course, i));
    course->start = mark_entry(marks, plan->hold ? plan->hold : plan_step(plan, 0));
    course->hold = plan->hold ? mark_line(marks, &plan->hold->at) : NULL;
    course->handler = plan->registration ? mark_line(marks, &plan->registration->at) : NULL;
    sighting->awaited_handler = injection.awaits_handler;
    course->trigger = plan->path->len ? mark_line(marks, &trigger->at) : NULL;
    if (injection.kind == INJECT_CAUSE && trigger->call.callee && plan->path->len)
        course->failing = mark_namesakes(marks, trigger->call.callee);
    course->ending = plan_exits(plan) ? mark_function(marks, plan->fault->subject) : NULL;
    switch_outside_marks(course, !course->start);
    return course;
}

void course_free(Course *course)
{
    g_ptr_array_unref(course->points);
    g_clear_pointer(&course->steering, steering_free);
    g_free(course);
}

static const GPtrArray *stack_of(const Course *course, Stop *stop)
{
    if (!stop->stack)
        stop->stack = stack_read(course->stacks, course->gdb, stop->thread);
    return stop->stack;
}

static void switch_off_way(Course *course)
{
    for (guint i = 0; i < course->points->len; i++)
        mark_switch(course->marks, course->points->pdata[i], false);
    Mark *others[] = {course->start, course->hold, course->trigger, course->failing};
    for (guint i = 0; i < G_N_ELEMENTS(others); i++)
        mark_switch(course->marks, others[i], false);
}

void course_note_fault(Course *course, guint thread)
{
    course->sighting->has_fault = true;
    course->thread = thread;
    if (course->plan->fault)
        switch_off_way(course);
}

/* Takes the text. The first injection is the one that is told. */
static void note_injection(Course *course, char *text, const Location *at)
{
    Sighting *sighting = course->sighting;
    if (sighting->injected) {
        g_free(text);
        return;
    }
    sighting->injected = text;
    sighting->injected_at = (Location){g_strdup(at->file), at->line, at->column, at->width};
}

/* A line can lose its code to the optimiser, or to a macro that the binary was built with. */
static bool lacks_exit(const Course *course, guint thread)
{
    const Plan *plan = course->plan;
    guint count = plan->points->len;
    guint last = plan->path->len - 1;
    if (!plan->fault->callee || plan_step(plan, last) != plan->fault || !count)
        return false;
    const Mark *entry = course->start;
    for (guint i = 0; i < count; i++) {
        Point point = plan_point(plan, i);
        const Mark *mark = course->points->pdata[i];
        if (point.step == last && point.kind == POINT_LINE && mark->has_code)
            return false;
        entry = point.step == last && point.kind == POINT_ENTRY ? mark : entry;
    }
    g_autoptr(Code) code = code_new(course->gdb, course->stacks, plan, thread, last, true);
    return !plan_fault_is_optional(plan) && entry && code_lacks_goal(code, entry->addresses);
}

static void call_exit(Course *course, Stop *stop)
{
    const Step *top = stack_top(stack_of(course, stop));
    const char *ending = course->plan->fault->subject;
    course->sighting->lacks_exit = lacks_exit(course, stop->thread);
    if (!top || course->sighting->lacks_exit || !inject_exit(course->gdb, stop->thread, ending))
        return;
    note_injection(course, g_strdup_printf("called %s", ending), &top->at);
    const Step *last = plan_step(course->plan, course->plan->path->len - 1);
    course->sighting->exited_early = !stack_is_at(course->stacks, stop->stack, &last->at);
    course_note_fault(course, stop->thread);
}

static void throw_from_callee(Course *course, const Stop *stop)
{
    const Step *fault = course->plan->fault;
    if (!inject_throw(course->gdb, stop->thread, fault->subject))
        return;
    const Step *last = plan_step(course->plan, course->plan->path->len - 1);
    const char *type = fault->subject ? fault->subject : "an exception";
    note_injection(course, g_strdup_printf("made %s throw %s", fault->callee, type), &last->at);
    switch_off_way(course);
}

static bool is_holding(const Course *course)
{
    return !course->hold || !course->hold->has_code || course->sighting->hold == PLACE_REACHED;
}

static bool is_ready(const Course *course)
{
    return !course->injection.awaits_handler || course->sighting->handler == PLACE_REACHED;
}

/* Whether the thread is under the path's first function, and came to this place's function by the story. */
static bool is_on_way_to(const Course *course, Stop *stop, const Location *at)
{
    int step = plan_step_round(course->plan, at);
    const GPtrArray *stack = stack_of(course, stop);
    return step > 0 ? is_holding(course) && stack_follows(course->stacks, stack, step)
                    : stack_is_in(stack, plan_step(course->plan, 0));
}

static void fail_call(Course *course, Stop *stop)
{
    const FailingCall *call = &course->plan->finding->trigger.call;
    if (!is_ready(course) || !stack_is_at(course->stacks, stack_of(course, stop), &call->at) ||
        !is_on_way_to(course, stop, &call->at))
        return;
    mark_switch(course->marks, course->failing, false);
    if (inject_result(course->gdb, stop->thread, call->result))
        note_injection(course,
                       g_strdup_printf("made %s return %" G_GINT64_FORMAT, call->callee, call->result),
                       &call->at);
}

/* Another visit may take a way on which the test can be turned. */
static void stop_stepping(Course *course)
{
    course->stepping = 0;
    if (!course->steering || course->sighting->injected || ++course->tries == MAX_TRIES)
        return;
    g_clear_pointer(&course->steering, steering_free);
    mark_switch(course->marks, course->points->pdata[course->injection.point], true);
}

static const char *step_on(Course *course, Stop *stop)
{
    if (!course->steering) {
        course->stepping = 0;
        call_exit(course, stop);
        return GO_ON;
    }
    bool goes_on = steer(course->steering, stop->address);
    if (steering_turn(course->steering))
        note_injection(course, g_strdup("made the test go the other way"), steering_turn(course->steering));
    course->stepping = stop->thread;
    if (!goes_on)
        stop_stepping(course);
    return goes_on ? "-exec-next-instruction" : GO_ON;
}

static const char *start_steering(Course *course, Stop *stop)
{
    const Location *test = course->injection.kind == INJECT_TEST ? &course->plan->finding->trigger.at : NULL;
    guint step = plan_point(course->plan, course->injection.point).step;
    switch_off_way(course);
    Code *code = code_new(course->gdb, course->stacks, course->plan, stop->thread, step, false);
    course->steering = steering_new(course->gdb, course->stacks, code, stop->thread, test);
    return step_on(course, stop);
}

static bool reaches_point(const Course *course, Stop *stop, guint index)
{
    Point point = plan_point(course->plan, index);
    return mark_is_at(course->points->pdata[index], stop->address) && is_holding(course) &&
           is_ready(course) &&
           stack_follows(course->stacks, stack_of(course, stop), point.step + (point.kind == POINT_CALLEE));
}

static const char *pass_point(Course *course, Stop *stop, guint index)
{
    const Plan *plan = course->plan;
    InjectionKind kind = course->injection.kind;
    bool is_chosen = index == course->injection.point;
    g_array_index(course->sighting->points, Reach, index) = PLACE_REACHED;
    course->thread = stop->thread;
    if (index + 1 == plan->points->len && plan_ends_at_last_point(plan))
        course_note_fault(course, stop->thread);
    else
        mark_switch(course->marks, course->points->pdata[index], false);
    bool is_cause = kind == INJECT_CAUSE && plan_point(plan, index).kind == POINT_CALLEE;
    if (is_cause && !plan_exits(plan))
        throw_from_callee(course, stop);
    else if (is_cause || (kind == INJECT_EXIT && is_chosen))
        call_exit(course, stop);
    return is_chosen && (kind == INJECT_TEST || kind == INJECT_ANY_TEST) ? start_steering(course, stop)
                                                                         : GO_ON;
}

static const char *pass_hold(Course *course, const Stop *stop)
{
    course->sighting->hold = PLACE_REACHED;
    course->thread = stop->thread;
    mark_switch(course->marks, course->hold, false);
    if (!course->plan->points->len && plan_ends_at_last_point(course->plan))
        course_note_fault(course, stop->thread);
    if (course->injection.kind != INJECT_AFTER_HOLD)
        return GO_ON;
    switch_off_way(course);
    course->stepping = stop->thread;
    return "-exec-next";
}

static void note_landmarks(Course *course, Stop *stop)
{
    if (mark_is_at(course->start, stop->address)) {
        mark_switch(course->marks, course->start, false);
        switch_outside_marks(course, true);
    }
    if (mark_is_at(course->handler, stop->address)) {
        course->sighting->handler = PLACE_REACHED;
        course->sighting->has_late_handler = course->thread != 0;
        mark_switch(course->marks, course->handler, false);
    }
    if (mark_is_at(course->trigger, stop->address) &&
        is_on_way_to(course, stop, &course->plan->finding->trigger.at)) {
        course->sighting->trigger = PLACE_REACHED;
        mark_switch(course->marks, course->trigger, false);
    }
    if (mark_is_at(course->ending, stop->address) && !course->sighting->has_fault && is_holding(course) &&
        stack_is_of_finding(course->stacks, stack_of(course, stop)))
        course_note_fault(course, stop->thread);
}

/* Several marks can be at one address. */
static const char *pass_marks(Course *course, Stop *stop)
{
    const char *resume = GO_ON;
    note_landmarks(course, stop);
    for (guint i = 0; i < course->points->len && !course->steering; i++)
        if (reaches_point(course, stop, i))
            resume = pass_point(course, stop, i);
    if (mark_is_at(course->hold, stop->address) &&
        (is_ready(course) || course->injection.kind != INJECT_AFTER_HOLD))
        resume = pass_hold(course, stop);
    if (mark_is_at(course->failing, stop->address))
        fail_call(course, stop);
    return resume;
}

const char *course_stop(Course *course, guint thread, guint64 address, bool has_stepped)
{
    Stop stop = {thread, address, NULL};
    bool is_on_its_way = thread == course->stepping && has_stepped;
    if (thread == course->stepping && !has_stepped)
        stop_stepping(course);
    const char *resume = is_on_its_way ? step_on(course, &stop) : pass_marks(course, &stop);
    g_clear_pointer(&stop.stack, g_ptr_array_unref);
    return resume;
}

guint course_thread(const Course *course)
{
    return course->stepping ? 0 : course->thread;
}

static void note_code(Reach *reach, const Mark *mark)
{
    if (*reach != PLACE_REACHED)
        *reach = mark && mark->has_code ? PLACE_MISSED : PLACE_HAS_NO_CODE;
}

void course_finish(Course *course)
{
    Sighting *sighting = course->sighting;
    note_code(&sighting->hold, course->hold);
    note_code(&sighting->handler, course->handler);
    note_code(&sighting->trigger, course->trigger);
    for (guint i = 0; i < course->points->len; i++)
        note_code(&g_array_index(sighting->points, Reach, i), course->points->pdata[i]);
}
