#include "db/results/results.h"

#include "db/results/explanation.h"
#include "db/results/left_out.h"

#include <string.h>

static void step_free(gpointer data)
{
    Step *step = data;
    g_free(step->at.file);
    g_free(step->text);
    g_free(step->function);
    g_free(step->callee);
    g_free(step->subject);
    g_free(step);
}

static void part_free(gpointer data)
{
    StoryPart *part = data;
    g_free(part->label);
    g_ptr_array_unref(part->steps);
    g_free(part);
}

GPtrArray *steps_new(void)
{
    return g_ptr_array_new_with_free_func(step_free);
}

Confirmation *confirmation_new(ConfirmationOutcome outcome)
{
    Confirmation *confirmation = g_new0(Confirmation, 1);
    confirmation->outcome = outcome;
    confirmation->stack = steps_new();
    return confirmation;
}

void confirmation_free(Confirmation *confirmation)
{
    if (!confirmation)
        return;
    g_free(confirmation->text);
    g_free(confirmation->injected);
    g_free(confirmation->injected_at.file);
    g_ptr_array_unref(confirmation->stack);
    g_free(confirmation);
}

void finding_free(Finding *finding)
{
    if (!finding)
        return;
    g_free(finding->rule);
    g_free(finding->message);
    g_free(finding->at.file);
    g_free(finding->function);
    g_free(finding->signature);
    g_ptr_array_unref(finding->overloads);
    g_ptr_array_unref(finding->exceptions);
    g_free(finding->subject);
    g_free(finding->subject_at.file);
    g_ptr_array_unref(finding->parts);
    g_ptr_array_unref(finding->assumptions);
    g_free(finding->trigger.text);
    g_free(finding->trigger.at.file);
    g_free(finding->trigger.call.callee);
    g_free(finding->trigger.call.at.file);
    g_ptr_array_unref(finding->evidence);
    g_ptr_array_unref(finding->other_places);
    g_free(finding->help);
    g_free(finding->cause);
    g_free(finding->fingerprint);
    g_free(finding->baseline_reason);
    g_free(finding->beyond_baseline);
    g_free(finding->worsened);
    confirmation_free(finding->confirmation);
    g_free(finding);
}

static void handler_lock_free(gpointer data)
{
    HandlerLock *lock = data;
    g_free(lock->lock);
    g_free(lock->taken_at.file);
    g_ptr_array_unref(lock->exits);
    g_free(lock);
}

static void handler_free(gpointer data)
{
    Handler *handler = data;
    g_free(handler->name);
    g_free(handler->phase);
    g_free(handler->at.file);
    g_ptr_array_unref(handler->locks);
    g_clear_pointer(&handler->waits, g_ptr_array_unref);
    g_clear_pointer(&handler->programs, g_ptr_array_unref);
    g_free(handler);
}

static void problem_free(gpointer data)
{
    UnitProblem *problem = data;
    g_free(problem->file);
    g_free(problem->cause);
    g_free(problem);
}

static void blind_spot_free(gpointer data)
{
    BlindSpot *spot = data;
    g_free(spot->kind);
    g_free(spot->text);
    g_free(spot->remedy);
    g_ptr_array_unref(spot->places);
    g_free(spot);
}

Results *results_new(void)
{
    Results *results = g_new0(Results, 1);
    results->findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
    results->handlers = g_ptr_array_new_with_free_func(handler_free);
    results->problems = g_ptr_array_new_with_free_func(problem_free);
    results->limitations = g_ptr_array_new_with_free_func(g_free);
    results->blind_spots = g_ptr_array_new_with_free_func(blind_spot_free);
    results->warnings = g_ptr_array_new_with_free_func(g_free);
    results->rules_off = g_ptr_array_new_with_free_func(g_free);
    results->left_out = g_ptr_array_new_with_free_func((GDestroyNotify)left_out_free);
    results->explanations = g_ptr_array_new_with_free_func((GDestroyNotify)explanation_free);
    return results;
}

void results_free(Results *results)
{
    if (!results)
        return;
    g_ptr_array_unref(results->findings);
    g_ptr_array_unref(results->handlers);
    g_ptr_array_unref(results->problems);
    g_ptr_array_unref(results->limitations);
    g_ptr_array_unref(results->blind_spots);
    g_ptr_array_unref(results->rules_off);
    g_ptr_array_unref(results->left_out);
    g_ptr_array_unref(results->warnings);
    g_ptr_array_unref(results->explanations);
    g_free(results);
}

Finding *finding_new(const char *rule, Level level)
{
    Finding *finding = g_new0(Finding, 1);
    finding->rule = g_strdup(rule);
    finding->level = level;
    finding->parts = g_ptr_array_new_with_free_func(part_free);
    finding->overloads = g_ptr_array_new_with_free_func(g_free);
    finding->exceptions = g_ptr_array_new_with_free_func(g_free);
    finding->evidence = g_ptr_array_new_with_free_func(g_free);
    finding->other_places = steps_new();
    finding->assumptions = g_ptr_array_new_with_free_func(g_free);
    finding->count = 1;
    return finding;
}

StoryPart *finding_add_part(Finding *finding, const char *label, guint thread)
{
    StoryPart *part = g_new0(StoryPart, 1);
    part->label = g_strdup(label);
    part->thread = thread;
    part->steps = steps_new();
    g_ptr_array_add(finding->parts, part);
    return part;
}

Step *steps_add(GPtrArray *steps)
{
    Step *step = g_new0(Step, 1);
    g_ptr_array_add(steps, step);
    return step;
}

static int compare_numbers(guint a, guint b)
{
    return (a > b) - (a < b);
}

int location_compare(const Location *a, const Location *b)
{
    int order = g_strcmp0(a->file, b->file);
    order = order ? order : compare_numbers(a->line, b->line);
    return order ? order : compare_numbers(a->column, b->column);
}

Location location_copy(const Location *at)
{
    return (Location){g_strdup(at->file), at->line, at->column, at->width};
}

bool finding_stands_for(const Finding *finding, const Location *at)
{
    for (guint i = 0; i < finding->other_places->len; i++)
        if (location_compare(&((const Step *)finding->other_places->pdata[i])->at, at) == 0)
            return true;
    return location_compare(&finding->at, at) == 0;
}

static int compare_steps(gconstpointer a, gconstpointer b)
{
    return location_compare(&(*(Step *const *)a)->at, &(*(Step *const *)b)->at);
}

void steps_sort(GPtrArray *steps)
{
    g_ptr_array_sort(steps, compare_steps);
}

void finding_lead_with(Finding *finding, guint index)
{
    Step *place = finding->other_places->pdata[index];
    Step old = {.at = finding->at, .text = place->text, .function = finding->function};
    finding->at = place->at;
    finding->function = place->function;
    *place = old;
    if (g_strcmp0(old.function, finding->function) != 0) {
        g_clear_pointer(&finding->signature, g_free);
        g_ptr_array_set_size(finding->overloads, 0);
    }
    steps_sort(finding->other_places);
}

static guint names_before(const GPtrArray *names, const char *name)
{
    guint count = 0;
    while (count < names->len && strcmp(names->pdata[count], name) < 0)
        count++;
    return count;
}

bool names_have(const GPtrArray *names, const char *name)
{
    guint index = names_before(names, name);
    return index < names->len && strcmp(names->pdata[index], name) == 0;
}

void names_add(GPtrArray *names, const char *name)
{
    if (!names_have(names, name))
        g_ptr_array_insert(names, (gint)names_before(names, name), g_strdup(name));
}

Handler *results_add_handler(Results *results, const char *name, const char *phase)
{
    Handler *handler = g_new0(Handler, 1);
    handler->name = g_strdup(name);
    handler->phase = g_strdup(phase);
    handler->locks = g_ptr_array_new_with_free_func(handler_lock_free);
    g_ptr_array_add(results->handlers, handler);
    return handler;
}

HandlerLock *handler_add_lock(Handler *handler, const char *lock)
{
    HandlerLock *entry = g_new0(HandlerLock, 1);
    entry->lock = g_strdup(lock);
    entry->exits = steps_new();
    g_ptr_array_add(handler->locks, entry);
    return entry;
}

BlindSpot *results_add_blind_spot(Results *results, const char *kind, const char *text, const char *remedy)
{
    BlindSpot *spot = g_new(BlindSpot, 1);
    *spot = (BlindSpot){g_strdup(kind), g_strdup(text), g_strdup(remedy), steps_new()};
    g_ptr_array_add(results->blind_spots, spot);
    return spot;
}

void results_add_problem(Results *results, ProblemKind kind, const char *file, const char *cause)
{
    UnitProblem *problem = g_new0(UnitProblem, 1);
    *problem = (UnitProblem){kind, g_strdup(file), g_strdup(cause)};
    g_ptr_array_add(results->problems, problem);
}

static guint step_count(const Finding *finding)
{
    guint count = 0;
    for (guint i = 0; i < finding->parts->len; i++)
        count += ((const StoryPart *)finding->parts->pdata[i])->steps->len;
    return count;
}

int finding_compare(const Finding *a, const Finding *b)
{
    const int orders[] = {
        compare_numbers(b->level, a->level),         compare_numbers(a->verdict, b->verdict),
        compare_numbers(a->rank, b->rank),           compare_numbers(step_count(a), step_count(b)),
        g_strcmp0(a->at.file, b->at.file),           compare_numbers(a->at.line, b->at.line),
        compare_numbers(a->at.column, b->at.column), strcmp(a->rule, b->rule),
        g_strcmp0(a->message, b->message),
    };
    for (gsize i = 0; i < G_N_ELEMENTS(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

static int compare_findings(gconstpointer a, gconstpointer b)
{
    return finding_compare(*(Finding *const *)a, *(Finding *const *)b);
}

void results_sort(Results *results)
{
    g_ptr_array_sort(results->findings, compare_findings);
}

bool finding_is_confirmed(const Finding *finding)
{
    return finding->confirmation && finding->confirmation->outcome == CONFIRMATION_CONFIRMED;
}
