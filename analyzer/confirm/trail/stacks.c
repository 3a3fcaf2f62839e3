#include "analyzer/confirm/trail/stacks.h"

#include "db/base/paths.h"

#include <string.h>

enum { MAX_FRAMES = 500 };

struct Stacks {
    const char *root;
    const Plan *plan;
    GHashTable *files; /* gdb's name to the stored path */
    GHashTable *lines; /* a stored path to its lines */
    bool has_started;
};

Stacks *stacks_new(const char *root, const Plan *plan)
{
    Stacks *stacks = g_new(Stacks, 1);
    *stacks =
        (Stacks){root, plan, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_strfreev), false};
    return stacks;
}

void stacks_free(Stacks *stacks)
{
    g_hash_table_unref(stacks->files);
    g_hash_table_unref(stacks->lines);
    g_free(stacks);
}

/* A relative name is from a build that hides its folder, such as the C library's. */
static bool is_copy_of(const char *name, const char *stored)
{
    if (!stored || !g_str_has_suffix(name, stored))
        return false;
    size_t folder = strlen(name) - strlen(stored);
    return (!folder || name[folder - 1] == '/') && (*name == '/' || strspn(name, "./") >= folder);
}

static const char *story_file_like(const Finding *finding, const char *name)
{
    const char *best = is_copy_of(name, finding->trigger.at.file) ? finding->trigger.at.file : NULL;
    for (guint i = 0; i < finding->parts->len; i++) {
        const GPtrArray *steps = ((const StoryPart *)finding->parts->pdata[i])->steps;
        for (guint k = 0; k < steps->len; k++) {
            const char *file = ((const Step *)steps->pdata[k])->at.file;
            if (is_copy_of(name, file) && (!best || strlen(file) > strlen(best)))
                best = file;
        }
    }
    return best;
}

static char *find_file(const Stacks *stacks, const char *name)
{
    g_autofree char *real = g_path_is_absolute(name) ? path_real(NULL, name) : g_strdup(name);
    if (path_below(stacks->root, real))
        return path_stored(stacks->root, real);
    const char *copied = story_file_like(stacks->plan->finding, real);
    return g_strdup(copied ? copied : g_path_is_absolute(real) ? real : "");
}

/* If gdb cannot find a source, it takes any file of that name in the working folder. */
static const char *name_in(const json_t *place)
{
    const char *recorded = mi_text(place, "file");
    const char *found = mi_text(place, "fullname");
    g_autofree char *end = g_canonicalize_filename(recorded, "/");
    return g_str_has_suffix(found, end) ? found : recorded;
}

const char *stacks_file(Stacks *stacks, const json_t *place)
{
    const char *name = name_in(place);
    if (!g_hash_table_contains(stacks->files, name))
        g_hash_table_insert(stacks->files, g_strdup(name), find_file(stacks, name));
    return g_hash_table_lookup(stacks->files, name);
}

static char *without_arguments(const char *function)
{
    g_autoptr(GRegex) extras =
        g_regex_new("(<(?:[^<>]++|(?1))*>)|\\(anonymous namespace\\)::", G_REGEX_RAW, 0, NULL);
    char *plain = g_regex_replace_literal(extras, function, -1, 0, "", 0, NULL);
    return plain ? plain : g_strdup(function);
}

/* In optimised code, gdb can give a function a line of something that was inlined near by. */
static void forget_stray_line(const Plan *plan, Step *frame)
{
    for (guint i = 0; frame->function && frame->at.file && frame->in_system_header && i < plan->path->len;
         i++) {
        const Step *step = plan_step(plan, i);
        g_autofree char *name =
            strstr(frame->function, short_name(step->function)) ? without_arguments(frame->function) : NULL;
        if (g_strcmp0(name, step->function) != 0)
            continue;
        g_free(frame->at.file);
        frame->at = (Location){.file = g_strdup(step->at.file)};
        frame->first_line = step->first_line;
        frame->last_line = step->last_line;
        frame->in_system_header = false;
    }
}

GPtrArray *stack_read(Stacks *stacks, Gdb *gdb, guint thread)
{
    g_autoptr(json_t) answer = gdb_ask(gdb, "-stack-list-frames --thread %u 0 %d", thread, MAX_FRAMES - 1);
    const json_t *frames = json_object_get(answer, "stack");
    GPtrArray *stack = steps_new();
    for (size_t i = 0; i < json_array_size(frames); i++) {
        const json_t *frame = json_array_get(frames, i);
        const char *function = mi_text(frame, "func");
        const char *file = stacks_file(stacks, frame);
        Step *step = steps_add(stack);
        step->function = *function && !g_str_equal(function, "??") ? g_strdup(function) : NULL;
        step->at = *file ? (Location){g_strdup(file), (guint)mi_number(frame, "line"), 0, 0} : (Location){0};
        step->in_system_header = !*file || g_path_is_absolute(file);
        forget_stray_line(stacks->plan, step);
    }
    return stack;
}

static char **lines_of(Stacks *stacks, const char *file)
{
    if (!g_hash_table_contains(stacks->lines, file)) {
        g_autofree char *path = path_absolute(stacks->root, file);
        g_autofree char *text = NULL;
        g_file_get_contents(path, &text, NULL, NULL);
        g_hash_table_insert(stacks->lines, g_strdup(file), g_strsplit(text ? text : "", "\n", -1));
    }
    return g_hash_table_lookup(stacks->lines, file);
}

/* The body of an `if` is another statement. That of a loop is not, since a spin lock waits in both. */
static bool ends_statement(const char *line)
{
    return g_regex_match_simple("[;}]|^\\s*(else\\s+)?if\\b.*[){]\\s*$", line, G_REGEX_RAW, 0);
}

/* Compilers differ on which line of a statement a call is on. */
static bool is_one_statement(Stacks *stacks, const Location *a, const Location *b)
{
    if (!a->file || g_strcmp0(a->file, b->file) != 0)
        return false;
    char **lines = lines_of(stacks, a->file);
    guint last = MAX(a->line, b->line);
    guint first = MIN(a->line, b->line);
    if (first == last || !first || last > g_strv_length(lines))
        return first == last;
    while (first < last && !ends_statement(lines[first - 1]))
        first++;
    return first == last;
}

bool stack_is_at(Stacks *stacks, const GPtrArray *stack, const Location *at)
{
    for (guint i = 0; i < stack->len; i++) {
        const Step *frame = stack->pdata[i];
        if (frame->at.line ? is_one_statement(stacks, &frame->at, at) : step_function_has(frame, at))
            return true;
    }
    return false;
}

static bool is_frame_of(const Step *frame, const Step *step)
{
    return frame->at.line ? step_function_has(step, &frame->at) : step_function_has(frame, &step->at);
}

bool stack_is_in(const GPtrArray *stack, const Step *step)
{
    for (guint i = 0; i < stack->len; i++)
        if (is_frame_of(stack->pdata[i], step))
            return true;
    return false;
}

bool stack_has(const GPtrArray *stack, const char *part)
{
    for (guint i = 0; i < stack->len; i++) {
        const char *function = ((const Step *)stack->pdata[i])->function;
        if (function && strstr(function, part))
            return true;
    }
    return false;
}

static bool is_at_step(Stacks *stacks, const GPtrArray *stack, const Step *step)
{
    return step->kind == STEP_IMPLICIT ? stack_is_in(stack, step) : stack_is_at(stacks, stack, &step->at);
}

static bool is_called_by_project(const GPtrArray *stack, const Step *step)
{
    for (guint i = 0; i + 1 < stack->len; i++)
        if (is_frame_of(stack->pdata[i], step))
            return !((const Step *)stack->pdata[i + 1])->in_system_header;
    return false;
}

void stacks_note_start(Stacks *stacks)
{
    stacks->has_started = true;
}

/* A handler or a deleter that ends in its call leaves the next function as if the library had called it. */
static bool has_left_no_frame(const Stacks *stacks, const GPtrArray *stack)
{
    const Plan *plan = stacks->plan;
    return stacks->has_started && !plan->hold && plan->path->len > 1 &&
           stack_is_in(stack, plan_step(plan, 1)) && !is_called_by_project(stack, plan_step(plan, 1));
}

bool stack_follows(Stacks *stacks, const GPtrArray *stack, guint count)
{
    for (guint i = 0; i < count; i++) {
        const Step *step = plan_step(stacks->plan, i);
        bool must_be_there = stack_is_in(stack, step) || (!i && !has_left_no_frame(stacks, stack));
        if (must_be_there && !is_at_step(stacks, stack, step))
            return false;
    }
    return true;
}

bool stack_is_of_finding(Stacks *stacks, const GPtrArray *stack)
{
    const GPtrArray *places = stacks->plan->finding->other_places;
    for (guint i = 0; i < places->len; i++)
        if (stack_is_at(stacks, stack, &((const Step *)places->pdata[i])->at))
            return true;
    return stacks->plan->path->len && stack_follows(stacks, stack, 1);
}

bool stack_is_at_fault(Stacks *stacks, const GPtrArray *stack)
{
    const Plan *plan = stacks->plan;
    GPtrArray above = stack_above_project(stack);
    return is_at_step(stacks, stack, plan_last_step(plan)) || stack_has(&above, "rethrow_exception") ||
           (plan->culprit && stack_has(&above, short_name(plan->culprit)));
}

/* Every lock may be taken in one wrapper. A route with no frame at all is made of calls at functions' ends.
 */
bool stack_is_at_wait(Stacks *stacks, const GPtrArray *stack)
{
    const Plan *plan = stacks->plan;
    bool has_frame = false;
    for (guint i = 0; i < plan->route->len; i++) {
        const Step *step = plan->route->pdata[i];
        if (stack_is_in(stack, step) && !is_at_step(stacks, stack, step))
            return false;
        has_frame |= stack_is_in(stack, step);
    }
    bool is_there =
        plan_waits_in_loop(plan) ? stack_is_in(stack, plan->wait) : is_at_step(stacks, stack, plan->wait);
    return is_there && (has_frame || !plan->route->len || !is_called_by_project(stack, plan->wait));
}

bool stack_ends_in_wait(Stacks *stacks, const GPtrArray *stack)
{
    const Step *wait = stacks->plan->wait;
    GPtrArray inner = {stack->pdata, 0};
    while (inner.len < stack->len && !is_frame_of(stack->pdata[inner.len], wait))
        inner.len++;
    return plan_waits_in_loop(stacks->plan) || !stack_top(&inner) ||
           (wait->callee && stack_has(&inner, short_name(wait->callee)));
}

GPtrArray stack_above_project(const GPtrArray *stack)
{
    GPtrArray above = {stack->pdata, 0};
    while (above.len < stack->len && ((const Step *)stack->pdata[above.len])->in_system_header)
        above.len++;
    return above;
}

const Step *stack_top(const GPtrArray *stack)
{
    guint index = stack_above_project(stack).len;
    return index < stack->len ? stack->pdata[index] : NULL;
}
