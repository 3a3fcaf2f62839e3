/* The lock steps that the runs told of, less those on what turned out to be no lock. */
#include "rules/views/lock_sites.h"

#include "rules/engine/graph/home_made.h"
#include "rules/engine/query/lock_identity.h"
#include "rules/views/drawing.h"

static const char *const action_names[] = {"take", "try", "release"};

typedef struct {
    LockStep step;
    const char *name;
    bool is_lock;
    bool is_proven; /* by a caller's step */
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

static bool summary_releases(const Summary *summary, const Term *lock)
{
    for (guint i = 0; i < summary->outcome_count; i++)
        for (guint k = 0; k < summary->outcomes[i].released_count; k++)
            if (summary->outcomes[i].released[k] == lock)
                return true;
    return false;
}

/* Where a summary has lost the link between a take and its release, the release reaches all its callers. */
static bool is_callees_business(const LockStep *step)
{
    const Function *callee = step->function->callees[step->site];
    const Summary *summary = callee && callee->instance ? &callee->instance->summary : NULL;
    if (!summary || !summary_releases(summary, step->lock))
        return false;
    FOR_EACH_EFFECT (take, summary, EFFECT_TAKE)
        if (take->subject == step->lock)
            return true;
    return (summary->lost & LOST_TAKES) && !(step->lock->flags & TERM_HAS_PARAMETER) &&
           !function_mentions(callee, term_object(step->lock)->sym);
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

static GArray *list_entries(const Engine *engine)
{
    const GArray *steps = engine->solver->lock_steps;
    GArray *entries = g_array_sized_new(FALSE, FALSE, sizeof(Entry), steps->len);
    for (guint i = 0; i < steps->len; i++) {
        LockStep step = g_array_index(steps, LockStep, i);
        if (step.action == LOCK_HAND_BACK && is_callees_business(&step))
            continue;
        step.action = MIN(step.action, LOCK_RELEASE);
        step.action = step.action == LOCK_TRY && callee_waits(&step) ? LOCK_TAKE : step.action;
        Entry entry = {step, NULL, is_lock(engine, &step), false};
        g_array_append_val(entries, entry);
    }
    return entries;
}

/* `home_made` has a List of the entries of each function that are of a home-made kind. */
static void prove_within(GHashTable *home_made, const LockStep *outer)
{
    const Function *callee = outer->function->callees[outer->site];
    FOR_EACH (Entry, entry, g_hash_table_lookup(home_made, callee)) {
        const Sym *sym = lock_sym(entry->step.lock);
        if (entry->is_proven || (sym && lock_sym(outer->lock) && sym != lock_sym(outer->lock)))
            continue;
        entry->is_lock = entry->is_proven = true;
        prove_within(home_made, &entry->step);
    }
}

/* It can take a caller to show that an exchange or a semaphore is a lock: by its loop, or by its object. */
static void prove_wrapped(Codebase *codebase, GArray *entries)
{
    g_autoptr(GHashTable) home_made = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < entries->len; i++) {
        Entry *entry = &g_array_index(entries, Entry, i);
        if (!(entry->step.mode & HOLD_HOME_MADE) || entry->step.leak)
            continue;
        List *others = g_hash_table_lookup(home_made, entry->step.function);
        list_push(codebase, &others, entry);
        g_hash_table_insert(home_made, entry->step.function, others);
    }
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        if (entry->is_lock && (entry->step.mode & HOLD_HOME_MADE) && lock_sym(entry->step.lock))
            prove_within(home_made, &entry->step);
    }
}

/* The release of a caller's hold does not say what kind of thing that is, but the takes of its variable do.
 */
static void judge_releases(GArray *entries)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL); /* Sym * to itself if a lock, else to NULL */
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        Sym *sym = lock_sym(entry->step.lock);
        if (sym && entry->step.action != LOCK_RELEASE && !entry->step.leak &&
            !g_hash_table_lookup(taken, sym))
            g_hash_table_insert(taken, sym, entry->is_lock ? sym : NULL);
    }
    for (guint i = 0; i < entries->len; i++) {
        Entry *entry = &g_array_index(entries, Entry, i);
        gpointer lock = NULL;
        if (entry->step.action == LOCK_RELEASE)
            entry->is_lock &= g_hash_table_lookup_extended(taken, lock_sym(entry->step.lock), NULL, &lock)
                                  ? lock != NULL
                                  : !may_be_signal(&entry->step);
    }
}

static GArray *judged_entries(const Engine *engine)
{
    GArray *entries = list_entries(engine);
    prove_wrapped(engine->codebase, entries);
    judge_releases(entries);
    return entries;
}

GArray *real_lock_steps(const Engine *engine)
{
    g_autoptr(GArray) entries = judged_entries(engine);
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(LockStep));
    for (guint i = 0; i < entries->len; i++)
        if (g_array_index(entries, Entry, i).is_lock)
            g_array_append_val(steps, g_array_index(entries, Entry, i).step);
    return steps;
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
                       .variable = variable ? drawing_sym_name(drawing, variable) : NULL,
                       .file = drawing_sym_name(drawing, step->function->syms[place.file])};
}

static void add_entry(Drawing *drawing, const Entry *entry)
{
    const LockStep *step = &entry->step;
    graph_add_lock(drawing->graph, row_of(drawing, entry));
    g_hash_table_add(drawing->site_names, (void *)entry->name);
    guint64 key = site_key(step->function, step->site);
    if (step->action == LOCK_TAKE) {
        drawing_push(drawing, drawing->own_locks, step->function, entry->name);
        *key_map_slot(&drawing->takes, hash_mix(key, GPOINTER_TO_SIZE(lock_sym(step->lock)))) =
            (void *)entry->name;
    }
    if (step->action == LOCK_RELEASE && !site_action(step->function, step->site, ACTION_RETAKE))
        *key_map_slot(&drawing->releases, hash_mix(key, GPOINTER_TO_SIZE(entry->name))) = step->function;
}

void draw_lock_sites(Drawing *drawing, const Results *results)
{
    g_autoptr(GArray) entries = judged_entries(drawing->engine);
    for (guint i = 0; i < entries->len; i++) {
        Entry *entry = &g_array_index(entries, Entry, i);
        entry->name = drawing_lock_name(drawing, entry->step.lock);
    }
    g_array_sort(entries, compare_entries);
    guint first = graph_rows(drawing->graph, GRAPH_LOCKS)->len;
    const Entry *last = NULL;
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        if (entry->is_lock && !(last && adds_nothing(entry, last)))
            add_entry(drawing, last = entry);
    }
    draw_lock_aliases(drawing, first, results);
}
