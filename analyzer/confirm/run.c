#include "analyzer/confirm/run.h"

#include "analyzer/confirm/course.h"
#include "analyzer/confirm/throws.h"
#include "analyzer/confirm/trail/binaries.h"

#include <string.h>

enum { LOOK_MICROSECONDS = 100000 };

typedef struct {
    const Plan *plan;
    Gdb *gdb;
    Stacks *stacks;
    Marks *marks;
    Binaries *binaries;
    Trail *trail;
    Course *course;
    Throws *throws;
    GHashTable *processes; /* a thread to the number of its process */
    Blocking *blocking;
    Sighting *sighting;
    guint signalled; /* the process that last got a fatal signal */
    bool is_over;
} Run;

void sighting_free(Sighting *sighting)
{
    g_free(sighting->signal);
    g_array_unref(sighting->points);
    g_free(sighting->injected);
    g_free(sighting->injected_at.file);
    g_clear_pointer(&sighting->stack, g_ptr_array_unref);
    g_free(sighting);
}

Reach sighting_reach(const Sighting *sighting, guint point)
{
    return g_array_index(sighting->points, Reach, point);
}

int sighting_last_point(const Sighting *sighting)
{
    int point = (int)sighting->points->len - 1;
    while (point >= 0 && sighting_reach(sighting, point) != PLACE_REACHED)
        point--;
    return point;
}

/* The stack may be NULL. */
static void keep_stack(Run *run, GPtrArray *stack)
{
    g_clear_pointer(&run->sighting->stack, g_ptr_array_unref);
    run->sighting->stack = stack ? g_ptr_array_ref(stack) : NULL;
}

static void end_run(Run *run, End end)
{
    run->sighting->end = end;
    run->is_over = true;
}

/* A second lock has the holder's frame below it. After an exit, the thread is known. */
static bool is_at_predicted_lock(const Run *run, guint thread, const GPtrArray *stack)
{
    const Plan *plan = run->plan;
    bool is_after_fault = run->sighting->has_fault && thread == course_thread(run->course);
    bool has_come_right =
        plan->fault || !plan->path->len ? is_after_fault : stack_is_of_finding(run->stacks, stack);
    return has_come_right && stack_is_at_wait(run->stacks, stack);
}

/* A lock that sees its own deadlock throws. A handler throws again from another line than the story's call.
 */
static bool is_predicted_throw(const Run *run, guint thread, const GPtrArray *stack)
{
    if (run->plan->wait)
        return is_at_predicted_lock(run, thread, stack);
    bool is_again = run->sighting->has_fault && thread == course_thread(run->course) &&
                    stack_has(stack, "__cxa_rethrow") && stack_is_in(stack, plan_step(run->plan, 0));
    return is_again || (stack_is_of_finding(run->stacks, stack) && stack_is_at_fault(run->stacks, stack));
}

static void follow_exception(Run *run, guint thread, guint64 address)
{
    g_autoptr(GPtrArray) stack = stack_read(run->stacks, run->gdb, thread);
    ThrowNews news = throws_note(run->throws, thread, address, stack, is_predicted_throw(run, thread, stack));
    if (news == THROWS_THROWN)
        course_note_fault(run->course, thread);
    if (news == THROWS_TERMINATED) {
        keep_stack(run, throws_fatal_stack(run->throws));
        end_run(run, END_TERMINATED);
    }
}

static void start_look(Run *run)
{
    guint thread = course_thread(run->course);
    if (thread && run->plan->wait && (run->sighting->has_fault || !run->plan->fault))
        blocking_look(run->blocking, thread);
}

static void finish_look(Run *run, guint thread)
{
    g_autoptr(GPtrArray) stack = stack_read(run->stacks, run->gdb, thread);
    Block block = blocking_judge(run->blocking, thread, stack, is_at_predicted_lock(run, thread, stack));
    run->sighting->block = block;
    keep_stack(run, stack);
    if (block == BLOCK_CERTAIN || block == BLOCK_ELSEWHERE)
        end_run(run, block == BLOCK_CERTAIN ? END_BLOCKED : END_GIVEN_UP);
}

static guint process_of(const Run *run, guint thread)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(run->processes, GUINT_TO_POINTER(thread)));
}

/* The program may handle it. */
static void note_signal(Run *run, guint thread, const char *name)
{
    g_autoptr(GPtrArray) stack = stack_read(run->stacks, run->gdb, thread);
    keep_stack(run, stack);
    g_free(run->sighting->signal);
    run->sighting->signal = g_strdup(name);
    run->signalled = process_of(run, thread);
}

/* Returns the command that resumes the thread. */
static const char *take_break(Run *run, guint thread, guint64 address, bool has_stepped)
{
    if (blocking_note_stop(run->blocking, thread, address) && !has_stepped)
        return "-exec-continue";
    if (throws_stop_at(run->throws, address)) {
        follow_exception(run, thread, address);
        return "-exec-continue";
    }
    bool was_held = trail_is_held(run->trail);
    const char *resume = course_stop(run->course, thread, address, has_stepped);
    if (!was_held && trail_is_held(run->trail) && course_thread(run->course))
        blocking_expect_hold(run->blocking, thread);
    return resume;
}

/* A stop with no reason ends a command that has waited for it. */
static bool take_stop(Run *run, const json_t *event, GError **error)
{
    guint thread = (guint)mi_number(event, "thread-id");
    const char *reason = mi_text(event, "reason");
    const char *signal = mi_text(event, "signal-name");
    const char *resume = "-exec-continue";
    if (!thread || !*reason)
        return true;
    bool is_load = g_str_equal(reason, "solib-event") || g_str_equal(reason, "exec");
    if (is_load && !binaries_note_load(run->binaries, thread, error))
        return false;
    if (g_str_equal(signal, "0"))
        finish_look(run, thread);
    else if (*signal)
        note_signal(run, thread, signal);
    else if (!is_load)
        resume = take_break(run, thread, mi_number(json_object_get(event, "frame"), "addr"),
                            g_str_equal(reason, "end-stepping-range"));
    if (is_load)
        trail_refresh(run->trail);
    throws_follow(run->throws, run->plan->wait ? run->sighting->has_fault : trail_has_started(run->trail));
    if (!run->is_over)
        gdb_tell(run->gdb, "%s --thread %u", resume, thread);
    return true;
}

/* gdb calls a process "i1". */
static guint process_number(const json_t *event, const char *key)
{
    const char *name = mi_text(event, key);
    return *name ? (guint)g_ascii_strtoull(name + 1, NULL, 10) : 0;
}

/* The command's own process is the first. One that had a fault ends the run too: its parent may wait on. */
static void take_exit(Run *run, const json_t *event)
{
    guint process = process_number(event, "id");
    bool has_fault = run->sighting->has_fault && process == process_of(run, course_thread(run->course));
    if (process != 1 && !has_fault)
        return;
    bool has_status = *mi_text(event, "exit-code");
    run->sighting->status = (guint)mi_number(event, "exit-code");
    if (has_status || process != run->signalled) {
        keep_stack(run, NULL);
        g_clear_pointer(&run->sighting->signal, g_free);
    }
    end_run(run, has_status ? END_EXITED : END_CRASHED);
}

static bool take_event(Run *run, const json_t *event, GError **error)
{
    marks_update(run->marks, event);
    if (mi_is(event, "=thread-created"))
        g_hash_table_insert(run->processes, GUINT_TO_POINTER(mi_number(event, "id")),
                            GUINT_TO_POINTER(process_number(event, "group-id")));
    if (mi_is(event, "=thread-group-exited"))
        take_exit(run, event);
    return !mi_is(event, "*stopped") || take_stop(run, event, error);
}

static bool watch(Run *run, double timeout, GError **error)
{
    gint64 deadline = g_get_monotonic_time() + (gint64)(timeout * G_USEC_PER_SEC);
    gint64 look = 0;
    while (!run->is_over) {
        g_autoptr(json_t) event = gdb_next(run->gdb, MIN(look, deadline));
        if ((event && !take_event(run, event, error)) || !gdb_check(run->gdb, error))
            return false;
        gint64 now = g_get_monotonic_time();
        if (!run->is_over && now >= deadline) {
            end_run(run, run->sighting->block == BLOCK_LASTING ? END_BLOCKED : END_GIVEN_UP);
        } else if (!event) {
            start_look(run);
            look = now + LOOK_MICROSECONDS;
        }
    }
    return true;
}

static Reach reach_of(const Mark *mark)
{
    return !mark || !mark->has_code ? PLACE_HAS_NO_CODE : mark->is_reached ? PLACE_REACHED : PLACE_MISSED;
}

static void note_reach(const Run *run)
{
    Sighting *sighting = run->sighting;
    sighting->has_story = binaries_have_story(run->binaries);
    sighting->hold = reach_of(run->trail->hold);
    sighting->handler = reach_of(run->trail->handler);
    sighting->trigger = reach_of(run->trail->trigger);
    for (guint i = 0; i < run->trail->points->len; i++)
        g_array_index(sighting->points, Reach, i) = reach_of(run->trail->points->pdata[i]);
}

static void run_clear(Run *run)
{
    g_hash_table_unref(run->processes);
    blocking_free(run->blocking);
    throws_free(run->throws);
    course_free(run->course);
    trail_free(run->trail);
    binaries_free(run->binaries);
    marks_free(run->marks);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

Sighting *run_command(const Experiment *experiment, const Plan *plan, Injection injection, GError **error)
{
    g_autoptr(Gdb) gdb = gdb_open(experiment->command, error);
    if (!gdb)
        return NULL;
    g_autoptr(Sighting) sighting = g_new0(Sighting, 1);
    sighting->points = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Reach)), plan->points->len);
    g_autoptr(Stacks) stacks = stacks_new(experiment->root, plan);
    g_auto(Run) run = {plan, gdb, stacks, marks_new(gdb, stacks), .sighting = sighting};
    run.binaries = binaries_new(experiment->root, plan, gdb, run.marks);
    run.trail = trail_new(plan, run.marks, injection.kind == INJECT_CAUSE);
    run.course = course_new(injection, gdb, stacks, run.trail, sighting);
    run.throws = throws_new(run.marks);
    run.blocking = blocking_new(plan, gdb, stacks, run.marks);
    run.processes = g_hash_table_new(NULL, NULL);
    if (!gdb_start(gdb, error) || !watch(&run, experiment->timeout, error))
        return NULL;
    bool was_cut_short = sighting->end == END_GIVEN_UP && !binaries_have_story(run.binaries);
    if (!was_cut_short && !binaries_check_information(run.binaries, error))
        return NULL;
    note_reach(&run);
    return g_steal_pointer(&sighting);
}
