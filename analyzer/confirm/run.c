#include "analyzer/confirm/run.h"

#include "analyzer/confirm/binaries.h"
#include "analyzer/confirm/blocking.h"
#include "analyzer/confirm/course.h"
#include "analyzer/confirm/throws.h"

#include <string.h>

enum { LOOK_MICROSECONDS = 100000 };

typedef struct {
    const Plan *plan;
    Gdb *gdb;
    Stacks *stacks;
    Marks *marks;
    Binaries *binaries;
    Course *course;
    Throws *throws;
    GHashTable *processes; /* a thread to the number of its process */
    Blocking blocking;
    Sighting *sighting;
    guint signalled; /* the process that last got a fatal signal */
    bool is_over;
} Run;

void sighting_free(Sighting *sighting)
{
    g_free(sighting->how);
    g_array_unref(sighting->points);
    g_free(sighting->injected);
    g_free(sighting->injected_at.file);
    g_clear_pointer(&sighting->stack, g_ptr_array_unref);
    g_free(sighting);
}

/* Takes `how`. The stack may be NULL. */
static void describe_end(Run *run, char *how, GPtrArray *stack)
{
    Sighting *sighting = run->sighting;
    g_free(sighting->how);
    sighting->how = how;
    g_clear_pointer(&sighting->stack, g_ptr_array_unref);
    sighting->stack = stack ? g_ptr_array_ref(stack) : NULL;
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
    return has_come_right && stack_is_at(run->stacks, stack, &plan->wait->at);
}

/* A lock that sees its own deadlock throws. A handler throws again from another line than the story's call.
 */
static bool is_predicted_throw(const Run *run, guint thread, const GPtrArray *stack)
{
    if (run->plan->wait)
        return is_at_predicted_lock(run, thread, stack);
    bool is_again = run->sighting->has_fault && thread == course_thread(run->course) &&
                    stack_has(stack, "__cxa_rethrow") && stack_is_in(stack, plan_step(run->plan, 0));
    return is_again || stack_is_of_finding(run->stacks, stack);
}

static void follow_exception(Run *run, guint thread, guint64 address)
{
    g_autoptr(GPtrArray) stack = stack_read(run->stacks, run->gdb, thread);
    ThrowNews news = throws_note(run->throws, thread, address, stack, is_predicted_throw(run, thread, stack));
    if (news == THROWS_THROWN)
        course_note_fault(run->course, thread);
    if (news == THROWS_TERMINATED) {
        describe_end(run, NULL, throws_fatal_stack(run->throws));
        end_run(run, END_TERMINATED);
    }
}

static void start_look(Run *run)
{
    guint thread = course_thread(run->course);
    bool may_block = run->plan->wait && (run->sighting->has_fault || !run->plan->fault);
    guint kernel_thread = thread && may_block ? gdb_kernel_thread(run->gdb, thread) : 0;
    if (!kernel_thread)
        return;
    blocking_sense(&run->blocking, kernel_thread);
    gdb_tell(run->gdb, "-exec-interrupt --thread %u", thread);
}

static void finish_look(Run *run, guint thread)
{
    g_autoptr(GPtrArray) stack = stack_read(run->stacks, run->gdb, thread);
    bool is_blocked =
        blocking_judge(&run->blocking, run->gdb, thread, is_at_predicted_lock(run, thread, stack),
                       stack_has(stack, "pthread_spin_lock"));
    describe_end(run, run->blocking.is_held_elsewhere ? g_strdup("while another thread held the lock") : NULL,
                 stack);
    if (is_blocked)
        end_run(run, END_BLOCKED);
}

static guint process_of(const Run *run, guint thread)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(run->processes, GUINT_TO_POINTER(thread)));
}

/* The program may handle it. */
static void note_signal(Run *run, guint thread, const char *name)
{
    g_autoptr(GPtrArray) stack = stack_read(run->stacks, run->gdb, thread);
    describe_end(run, g_strdup_printf("of %s", name), stack);
    run->signalled = process_of(run, thread);
}

static bool take_stop(Run *run, const json_t *event, GError **error)
{
    guint thread = (guint)mi_number(event, "thread-id");
    guint64 address = mi_number(json_object_get(event, "frame"), "addr");
    const char *reason = mi_text(event, "reason");
    const char *resume = "-exec-continue";
    if (g_str_equal(reason, "solib-event") || g_str_equal(reason, "exec")) {
        if (!binaries_note_load(run->binaries, thread, error))
            return false;
    } else if (g_str_equal(reason, "signal-received")) {
        if (g_str_equal(mi_text(event, "signal-name"), "0"))
            finish_look(run, thread);
        else
            note_signal(run, thread, mi_text(event, "signal-name"));
    } else if (throws_stop_at(run->throws, address)) {
        follow_exception(run, thread, address);
    } else if (*reason) {
        resume = course_stop(run->course, thread, address, g_str_equal(reason, "end-stepping-range"));
    } else {
        return true;
    }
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
    if (has_status)
        describe_end(run, g_strdup_printf("with status %u", (guint)mi_number(event, "exit-code")), NULL);
    else if (process != run->signalled)
        describe_end(run, g_strdup("of a signal"), NULL);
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
    return !mi_is(event, "*stopped") || !mi_number(event, "thread-id") || take_stop(run, event, error);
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
            end_run(run, blocking_has_lasted(&run->blocking) ? END_BLOCKED : END_TIMED_OUT);
        } else if (!event) {
            start_look(run);
            look = now + LOOK_MICROSECONDS;
        }
    }
    return true;
}

static void run_clear(Run *run)
{
    g_hash_table_unref(run->processes);
    throws_free(run->throws);
    course_free(run->course);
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
    run.course = course_new(plan, injection, gdb, stacks, run.marks, sighting);
    run.throws = throws_new(run.marks);
    run.processes = g_hash_table_new(NULL, NULL);
    if (!gdb_start(gdb, error) || !watch(&run, experiment->timeout, error))
        return NULL;
    bool was_cut_short = sighting->end == END_TIMED_OUT && !binaries_have_story(run.binaries);
    if (!was_cut_short && !binaries_check_information(run.binaries, error))
        return NULL;
    course_finish(run.course);
    sighting->has_story = binaries_have_story(run.binaries);
    return g_steal_pointer(&sighting);
}
