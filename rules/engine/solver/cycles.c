#include "rules/engine/solver/cycles.h"

#include "rules/engine/solver/journal/journal.h"
#include "rules/engine/summary/invariants.h"

/* A member of a cycle is run again for a new lock only a few times, and for a new ending or exception more
 * often. */
enum { MAX_MINOR_RUNS = 4, MAX_RUNS = 16 };
enum { CYCLE_STEPS = 60000, STEPS_PER_SITE = 4, MAJOR_FACTOR = 4, MAX_WRAPPER_OPS = 48 };

static void give_up(Instance *instance, Loss loss)
{
    function_note_loss(instance->function, loss);
    instance->summary.lost |= loss_removes(loss);
}

/* A summary that it used has changed. */
static void run_again(Instance *instance, News news)
{
    if (instance->runs < (news == NEWS_MAJOR ? MAX_RUNS : MAX_MINOR_RUNS))
        instance->awaits = MAX(instance->awaits, news);
    else
        give_up(instance, news == NEWS_MAJOR ? LOSS_CYCLE : LOSS_CYCLE_TAKES);
}

static void evaluate(Solver *solver, Instance *instance)
{
    SOLVER_ASSERT(solver, instance->function, instance->is_final ? "a final summary is not run again" : NULL);
    Instance *outer = solver->current;
    solver->current = instance;
    instance->awaits = NEWS_NONE;
    instance->runs++;
    Outline before = instance->summary.outline;
    if (pace_go_on(solver->options.pace))
        journal_run(solver->journal, instance);
    solver->current = outer;
    solver->work += instance->summary.work;
    SOLVER_ASSERT(solver, instance->function, summary_breach(&instance->summary, instance->function));
    bool major = instance->summary.outline.major != before.major;
    bool minor = instance->summary.outline.minor != before.minor;
    instance->function->losses |= instance->summary.losses;
    FOR_EACH (Instance, dependent, major || minor ? instance->dependents : NULL)
        run_again(dependent, major ? NEWS_MAJOR : NEWS_MINOR);
}

/* In steps, for all runs but each member's first. */
static guint64 budget_of(const GPtrArray *members, guint first)
{
    guint64 budget = CYCLE_STEPS;
    for (guint i = first; i < members->len; i++) {
        const Instance *member = members->pdata[i];
        budget += member->context.count ? 0 : STEPS_PER_SITE * (guint64)function_site_count(member->function);
    }
    return budget;
}

/* Past the budget, only a new way to end is worth a run, and far past it nothing is. */
static void run_within(Solver *solver, Instance *member, guint64 spent, guint64 budget)
{
    bool is_major = member->awaits == NEWS_MAJOR;
    if (spent <= budget * (is_major ? MAJOR_FACTOR : 1)) {
        evaluate(solver, member);
        return;
    }
    member->awaits = NEWS_NONE;
    give_up(member, is_major ? LOSS_CYCLE : LOSS_CYCLE_TAKES);
}

static void close_cycle(Solver *solver, Instance *root, guint first)
{
    GPtrArray *members = solver->unfinished;
    guint64 start = solver->work;
    guint64 budget = budget_of(members, first);
    for (bool again = true; again;) {
        again = false;
        for (guint i = first; i < members->len; i++) {
            Instance *member = members->pdata[i];
            again |= member->awaits != NEWS_NONE;
            if (member->awaits)
                run_within(solver, member, solver->work - start, budget);
            root->low = MIN(root->low, member->low);
        }
    }
    if (root->low < root->order)
        return;
    guint8 lost = 0;
    for (guint i = first; i < members->len; i++)
        lost |= ((const Instance *)members->pdata[i])->summary.lost;
    for (guint i = first; i < members->len; i++) {
        Instance *member = members->pdata[i];
        member->summary.lost = lost;
        member->is_final = true;
    }
    g_ptr_array_set_size(members, (gint)first);
}

/* That it returns and does nothing is nearly right for most. For a lock's wrapper it would leave each unlock
 * without its lock, and the cycle would hand those releases round for ever. */
static Summary first_guess(const Function *function)
{
    static const Snapshot returns = {0};
    bool may_wrap_lock = (function->traits & TRAIT_ROOT) && (function->traits & TRAIT_LOCKS) &&
                         function->body.op_count <= MAX_WRAPPER_OPS;
    return (Summary){.outcomes = &returns, .outcome_count = !may_wrap_lock, .outline.major = !may_wrap_lock};
}

void cycles_solve(Solver *solver, Instance *instance)
{
    instance->summary = first_guess(instance->function);
    instance->order = instance->low = ++solver->counter;
    g_ptr_array_add(solver->instances, instance);
    guint first = solver->unfinished->len;
    evaluate(solver, instance);
    g_ptr_array_add(solver->unfinished, instance);
    if (instance->low == instance->order)
        close_cycle(solver, instance, first);
}

static int compare_ids(gconstpointer left, gconstpointer right)
{
    guint64 a = (*(Function *const *)left)->id;
    guint64 b = (*(Function *const *)right)->id;
    return (a > b) - (a < b);
}

void cycles_enter_large(Solver *solver)
{
    const Codebase *codebase = solver->codebase;
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    for (guint i = 0; i < codebase->body_count; i++) {
        Function *function = codebase->functions->pdata[i];
        if (function->is_in_large_cycle && (function->traits & TRAIT_LOCKS) && !function->model)
            g_ptr_array_add(members, function);
    }
    g_ptr_array_sort(members, compare_ids);
    for (guint i = 0; i < members->len; i++)
        solver_summary(solver, members->pdata[i]);
}
