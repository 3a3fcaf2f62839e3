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
    Trail *trail;
    Sighting *sighting;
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

Course *course_new(Injection injection, Gdb *gdb, Stacks *stacks, Trail *trail, Sighting *sighting)
{
    Course *course = g_new(Course, 1);
    *course = (Course){trail->plan, injection, gdb, stacks, trail, .sighting = sighting};
    sighting->awaited_handler = injection.awaits_handler;
    return course;
}

void course_free(Course *course)
{
    g_clear_pointer(&course->steering, steering_free);
    g_free(course);
}

static const GPtrArray *stack_of(const Course *course, Stop *stop)
{
    if (!stop->stack)
        stop->stack = stack_read(course->stacks, course->gdb, stop->thread);
    return stop->stack;
}

void course_note_fault(Course *course, guint thread)
{
    course->sighting->has_fault = true;
    course->thread = thread;
    if (course->plan->fault)
        trail_close(course->trail);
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
    sighting->injected_at = location_copy(at);
}

static void call_exit(Course *course, Stop *stop)
{
    const Step *top = stack_top(stack_of(course, stop));
    const char *ending = course->plan->fault->subject;
    if (course->injection.kind != INJECT_CAUSE)
        course->sighting->missing =
            code_missing_step(course->gdb, course->stacks, course->trail, stop->thread);
    if (!top || course->sighting->missing || !inject_exit(course->gdb, stop->thread, ending))
        return;
    note_injection(course, g_strdup_printf("called %s", ending), &top->at);
    course->sighting->exited_early =
        !stack_is_at(course->stacks, stop->stack, &plan_last_step(course->plan)->at);
    course_note_fault(course, stop->thread);
}

static void throw_from_callee(Course *course, const Stop *stop)
{
    const Plan *plan = course->plan;
    const char *type = plan->fault->subject;
    if (!inject_throw(course->gdb, stop->thread, type))
        return;
    note_injection(course, g_strdup_printf("made %s throw %s", plan->culprit, type ? type : "an exception"),
                   &plan_last_step(plan)->at);
    trail_close(course->trail);
}

static bool is_ready(const Course *course)
{
    return !course->injection.awaits_handler || course->trail->handler->is_reached;
}

/* Whether the thread is under the path's first function, and came to this place's function by the story. */
static bool is_on_way_to(const Course *course, Stop *stop, const Location *at)
{
    int step = plan_step_round(course->plan, at);
    const GPtrArray *stack = stack_of(course, stop);
    return step > 0 ? trail_is_held(course->trail) && stack_follows(course->stacks, stack, step)
                    : stack_is_in(stack, plan_step(course->plan, 0));
}

static void fail_call(Course *course, Stop *stop)
{
    const FailingCall *call = &course->plan->finding->trigger.call;
    if (!is_ready(course) || !stack_is_at(course->stacks, stack_of(course, stop), &call->at) ||
        !is_on_way_to(course, stop, &call->at))
        return;
    course->trail->failing->is_reached = true;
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
    ((Mark *)course->trail->points->pdata[course->injection.point])->is_reached = false;
    course->trail->is_closed = false;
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
    Code *code = code_new(course->gdb, course->stacks, course->plan, stop->thread, step);
    trail_close(course->trail);
    course->steering = steering_new(course->gdb, course->stacks, code, stop->thread, test);
    return step_on(course, stop);
}

static bool reaches_point(const Course *course, Stop *stop, guint index)
{
    Point point = plan_point(course->plan, index);
    if (!mark_is_at(course->trail->points->pdata[index], stop->address) || !is_ready(course))
        return false;
    const GPtrArray *stack = stack_of(course, stop);
    return (point.kind != POINT_SYMBOL || stack_is_in(stack, plan_step(course->plan, point.step))) &&
           stack_follows(course->stacks, stack, point.step + (point.kind == POINT_CALLEE));
}

static const char *pass_point(Course *course, Stop *stop, guint index)
{
    const Plan *plan = course->plan;
    InjectionKind kind = course->injection.kind;
    bool is_chosen = index == course->injection.point;
    ((Mark *)course->trail->points->pdata[index])->is_reached = true;
    course->thread = stop->thread;
    stacks_note_start(course->stacks);
    if (index + 1 == plan->points->len && plan_ends_at_last_point(plan))
        course_note_fault(course, stop->thread);
    bool is_cause = kind == INJECT_CAUSE && plan_point(plan, index).kind == POINT_CALLEE;
    if (is_cause && !plan_exits(plan))
        throw_from_callee(course, stop);
    else if (is_cause || (kind == INJECT_EXIT && is_chosen))
        call_exit(course, stop);
    bool steers = is_chosen && (kind == INJECT_TEST || kind == INJECT_ANY_TEST);
    return steers ? start_steering(course, stop) : GO_ON;
}

static const char *pass_hold(Course *course, const Stop *stop)
{
    bool injects = course->injection.kind == INJECT_AFTER_HOLD;
    if (injects && !is_ready(course))
        return GO_ON;
    course->trail->hold->is_reached = true;
    course->thread = stop->thread;
    if (!course->plan->points->len && plan_ends_at_last_point(course->plan))
        course_note_fault(course, stop->thread);
    if (!injects)
        return GO_ON;
    trail_close(course->trail);
    course->stepping = stop->thread;
    return "-exec-next";
}

static void note_landmarks(Course *course, Stop *stop)
{
    Trail *trail = course->trail;
    if (mark_is_at(trail->start, stop->address))
        trail->start->is_reached = true;
    if (mark_is_at(trail->handler, stop->address)) {
        trail->handler->is_reached = true;
        course->sighting->has_late_handler = course->thread != 0;
    }
    trail_refresh(trail);
    if (mark_is_at(trail->trigger, stop->address) &&
        is_on_way_to(course, stop, &course->plan->finding->trigger.at))
        trail->trigger->is_reached = true;
    if (mark_is_at(trail->ending, stop->address) && !course->sighting->has_fault && trail_is_held(trail) &&
        stack_is_of_finding(course->stacks, stack_of(course, stop)))
        course_note_fault(course, stop->thread);
}

/* Several marks can be at one address, and passing one can switch the next on. */
static const char *pass_marks(Course *course, Stop *stop)
{
    const char *resume = GO_ON;
    note_landmarks(course, stop);
    for (guint i = 0; i < course->trail->points->len && !course->stepping; i++)
        if (reaches_point(course, stop, i)) {
            resume = pass_point(course, stop, i);
            trail_refresh(course->trail);
        }
    if (mark_is_at(course->trail->hold, stop->address))
        resume = pass_hold(course, stop);
    if (mark_is_at(course->trail->failing, stop->address))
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
    trail_refresh(course->trail);
    g_clear_pointer(&stop.stack, g_ptr_array_unref);
    return resume;
}

guint course_thread(const Course *course)
{
    return course->stepping ? 0 : course->thread;
}
