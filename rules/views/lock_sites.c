/* The lock steps that the runs told of, less those on what turned out to be no lock. */
#include "rules/engine/graph/home_made.h"
#include "rules/engine/query/lock_identity.h"
#include "rules/views/drawing.h"

static const char *const action_names[] = {"take", "try", "release"};

/* The same lock at the same site. */
typedef struct {
    LockStep step;
    const char *name;
} Entry;

static bool is_lock(const Engine *engine, const LockStep *step)
{
    Hold hold = {step->lock, .leak = step->leak, .mode = step->mode};
    if ((hold.mode & HOLD_UNPROVEN) && !(term_sym(hold.lock) && term_sym(hold.lock)->is_spun_on))
        return false;
    return !(hold.mode & HOLD_CHILD) && hold.lock != engine->solver->loader && hold_is_intended(&hold) &&
           engine_holds_lock(engine, &hold);
}

/* A function may release what it does not hold, so that the step has no mode. Then it may be a signal. */
static bool may_be_signal(const LockStep *step)
{
    const Function *function = step->function;
    const Sym *sym = term_sym(step->lock);
    return site_action(function, step->site, ACTION_GIVE_ONE) ||
           monitor_step(function, function_site(function, step->site)) ||
           (sym && (sym->is_spun_on || sym->may_start_at_one || sym->starts_otherwise));
}

/* A wrapper may try for the lock first, and wait for it if that fails. */
static bool callee_waits(const LockStep *step)
{
    const Function *callee = step->function->callees[step->site];
    if (!callee || !callee->instance || !(callee->kind == FUNCTION_CHOICE || body_is_followed(callee)))
        return false;
    FOR_EACH_EFFECT (take, &callee->instance->summary, EFFECT_TAKE)
        if (!lock_sym(take->subject) || lock_sym(take->subject) == lock_sym(step->lock))
            return true;
    return false;
}

static int compare_numbers(guint a, guint b)
{
    return (a > b) - (a < b);
}

/* At one site, the takes and tries come first, and those with no variable after the others. */
static int compare_entries(const void *left, const void *right)
{
    const Entry *a = left;
    const Entry *b = right;
    int order = compare_numbers(a->step.function->index, b->step.function->index);
    order = order ? order : compare_numbers(a->step.site, b->step.site);
    order = order ? order : compare_numbers(a->step.action == LOCK_RELEASE, b->step.action == LOCK_RELEASE);
    order = order ? order : compare_numbers(!lock_sym(a->step.lock), !lock_sym(b->step.lock));
    order = order ? order : g_strcmp0(a->name, b->name);
    return order ? order : compare_numbers(a->step.action, b->step.action);
}

/* Whether each variable that is taken anywhere is a lock, as a pointer to it or else NULL. */
static GHashTable *judge_variables(const Engine *engine)
{
    GHashTable *verdicts = g_hash_table_new(NULL, NULL);
    const GArray *steps = engine->solver->lock_steps;
    for (guint i = 0; i < steps->len; i++) {
        const LockStep *step = &g_array_index(steps, LockStep, i);
        Sym *sym = lock_sym(step->lock);
        if (sym && step->action != LOCK_RELEASE && !step->leak && !g_hash_table_lookup(verdicts, sym))
            g_hash_table_insert(verdicts, sym, is_lock(engine, step) ? sym : NULL);
    }
    return verdicts;
}

static bool releases_lock(GHashTable *verdicts, const LockStep *step)
{
    gpointer verdict;
    return g_hash_table_lookup_extended(verdicts, lock_sym(step->lock), NULL, &verdict) ? verdict != NULL
                                                                                         : !may_be_signal(step);
}

static GArray *list_entries(Drawing *drawing)
{
    const GArray *steps = drawing->engine->solver->lock_steps;
    g_autoptr(GHashTable) verdicts = judge_variables(drawing->engine);
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    for (guint i = 0; i < steps->len; i++) {
        Entry entry = {.step = g_array_index(steps, LockStep, i)};
        LockStep *step = &entry.step;
        if (!is_lock(drawing->engine, step) || (step->action == LOCK_RELEASE && !releases_lock(verdicts, step)))
            continue;
        step->action = step->action == LOCK_TRY && callee_waits(step) ? LOCK_TAKE : step->action;
        entry.name = drawing_lock_name(drawing, step->lock);
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, compare_entries);
    return entries;
}

/* Another state of the run knew less, or only tried for the lock. */
static bool adds_nothing(const Entry *entry, const Entry *last)
{
    const LockStep *a = &entry->step;
    const LockStep *b = &last->step;
    return a->function == b->function && a->site == b->site &&
           (a->action == LOCK_RELEASE) == (b->action == LOCK_RELEASE) &&
           (entry->name == last->name || !lock_sym(a->lock));
}

static GraphLock row_of(Drawing *drawing, const Entry *entry)
{
    const LockStep *step = &entry->step;
    const Function *callee = step->function->callees[step->site];
    Place place = function_site(step->function, step->site)->place;
    const Sym *variable = lock_sym(step->lock);
    return (GraphLock){.function = drawing_id(drawing, step->function),
                       .line = place.line,
                       .through = callee && callee->sym ? drawing_id(drawing, callee) : GRAPH_NONE,
                       .is_shared = (step->mode & HOLD_SHARED) != 0,
                       .action = action_names[step->action],
                       .lock = entry->name,
                       .variable = variable ? drawing_text(drawing, variable->symbol.name) : NULL,
                       .file = drawing_text(drawing, function_file(step->function, place.file))};
}

static void note_own(Drawing *drawing, const Entry *entry)
{
    List *names = g_hash_table_lookup(drawing->own_locks, entry->step.function);
    list_push(drawing->codebase, &names, (void *)entry->name);
    g_hash_table_insert(drawing->own_locks, entry->step.function, names);
}

void draw_lock_sites(Drawing *drawing, const Results *results)
{
    g_autoptr(GArray) entries = list_entries(drawing);
    guint first = graph_rows(drawing->graph, GRAPH_LOCKS)->len;
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        if (i && adds_nothing(entry, entry - 1))
            continue;
        graph_add_lock(drawing->graph, row_of(drawing, entry));
        if (entry->step.action == LOCK_TAKE)
            note_own(drawing, entry);
    }
    draw_lock_aliases(drawing, first, results);
}
