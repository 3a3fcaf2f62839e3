#include "rules/rules.h"

enum { NO_CONSEQUENCE_PENALTY = 1 << 20, MAX_ENTRY_LENGTH = 32, HOLDER_PENALTY = 64 };

typedef struct {
    Function *function;
    const Effect *take;
} Entry;

typedef struct {
    LockIndex *index;
    GHashTable *by_lock; /* cache: a Term to a GPtrArray of the entries that match it */
} Entries;

/* A guess is left out, and so is a call into one program, as its plugins make: no other application can. */
static bool is_plain_take(const Effect *take)
{
    return !(take->path->evidence & ~EVIDENCE_VIRTUAL) && take->path->programs == PROGRAMS_ALL &&
           take->path->length <= MAX_ENTRY_LENGTH;
}

/* Which exported functions take the wanted locks. The list of instances grows as their callers are
 * summarised. */
static LockIndex *index_entries(Engine *engine, GHashTable *wanted)
{
    Codebase *codebase = engine->codebase;
    LockIndex *entries = lock_index_new(codebase);
    const GPtrArray *instances = engine->solver->instances;
    for (guint i = 0; i < instances->len; i++) {
        const Instance *instance = instances->pdata[i];
        Function *function = instance->function;
        bool is_near = false;
        FOR_EACH_EFFECT (take, &instance->summary, EFFECT_TAKE) {
            if (instance->context.count || !is_plain_take(take) ||
                !g_hash_table_contains(wanted, lock_sym(take->subject)))
                continue;
            is_near |= take->path->length <= MAX_ENTRY_LENGTH / 2;
            if (function_is_exported(function))
                lock_index_add(entries, 0, take->subject,
                               arena_copy(codebase->arena, &(Entry){function, take}, sizeof(Entry)));
        }
        FOR_EACH (Function, caller, is_near && !function_is_exported(function) ? function->callers : NULL)
            if (!function_is_wide(caller))
                solver_summary(engine->solver, caller);
    }
    return entries;
}

static guint entry_cost(const Entry *entry)
{
    return effect_cost(entry->take) + entry->function->body.parameter_count * 4;
}

static int compare_entries(gconstpointer left, gconstpointer right)
{
    guint a = entry_cost(*(const Entry *const *)left);
    guint b = entry_cost(*(const Entry *const *)right);
    return (a < b) - (a > b);
}

/* The best last. */
static const GPtrArray *entries_of(const Entries *entries, const Term *lock)
{
    GPtrArray *matching = g_hash_table_lookup(entries->by_lock, lock);
    if (matching)
        return matching;
    matching = g_ptr_array_new();
    FOR_EACH_LIKE (Entry, entry, entries->index, 0, lock)
        if (lock_match(lock, entry->take->subject))
            g_ptr_array_add(matching, entry);
    g_ptr_array_sort(matching, compare_entries);
    g_hash_table_insert(entries->by_lock, (void *)lock, matching);
    return matching;
}

/* The holder itself would do, but a function that an application calls at its end makes the point better. */
static const Entry *blocked_entry(Engine *engine, const Entries *entries, const Effect *hazard)
{
    const GPtrArray *matching = entries_of(entries, hazard->held.lock);
    const Entry *best = NULL;
    guint least = G_MAXUINT;
    for (guint i = matching->len; i-- > 0 && entry_cost(matching->pdata[i]) < least;) {
        const Entry *entry = matching->pdata[i];
        guint cost =
            entry_cost(entry) + (entry->function == hazard->held.taken->function ? HOLDER_PENALTY : 0);
        if (cost < least && lock_blocks(engine, hazard, entry->take)) {
            best = entry;
            least = cost;
        }
    }
    return best;
}

static void add_consequence(Finding *finding, const Entry *entry, const ExitHandler *destroyer,
                            const Effect *hazard)
{
    const char *help = "unlock before the call, or return an error and let the caller decide";
    const char *lock = finding->subject;
    if (entry) {
        g_autofree char *name = story_name(entry->function);
        finding_say(finding, help,
                    "'%s' is held across a call that can exit, so %s would hang if an exit handler of the "
                    "application called it",
                    lock, name);
        StoryPart *part = finding_add_part(finding, "at exit", 0);
        story_add_step(part->steps, entry->function, NULL,
                       g_strdup_printf("the application's handler calls %s", name));
        story_add_take(finding, part, entry->take->path, hazard->held.lock, " again and waits forever");
    } else if (destroyer) {
        finding_say(finding, help,
                    "'%s' is held across a call that can exit, and exit destroys it while it is held", lock);
        story_add_handler(finding_add_part(finding, "at exit", 0), destroyer);
    } else {
        finding_say(finding, help, "'%s' is held across a call that can exit", lock);
        finding->level = LEVEL_NOTE;
    }
}

static void check(Reporter *reporter, const Entries *entries, const Effect *hazard)
{
    Engine *engine = reporter->engine;
    const Term *object = term_object(hazard->held.lock);
    const Trace *at = story_anchor(hazard);
    if (!at || object->kind == TERM_LOCAL || hold_is_recursive(engine, hazard))
        return;
    bool is_in_library = engine_programs_of(engine, hazard) == PROGRAMS_ALL;
    const Entry *entry = is_in_library ? blocked_entry(engine, entries, hazard) : NULL;
    const ExitHandler *destroyer = object->kind == TERM_GLOBAL && hazard->mode == ENDING_EXIT
                                       ? engine_destroyer(engine, object->sym)
                                       : NULL;
    guint rank = effect_cost(hazard) + (entry || destroyer ? 0 : NO_CONSEQUENCE_PENALTY);
    g_autofree char *cause = cause_of_hold(&hazard->held);
    Claim claim = claim_of(hazard);
    claim.is_brief = !entry && !destroyer;
    Look look = look_at(reporter, cause, claim);
    Finding *finding = report(reporter, cause, &look, rank, at->function, at->op);
    if (!finding)
        return;
    hazard = &look.effect;
    finding_about_lock(reporter, finding, hazard->held.lock);
    finding->cause = story_cause(hazard);
    StoryPart *holding = finding_add_part(finding, "holding", 0);
    story_add_hold(finding, holding, hazard);
    story_add_event(engine, finding, holding, hazard);
    add_consequence(finding, entry, destroyer, hazard);
}

static bool is_exit_under_lock(const Effect *hazard)
{
    return hazard->kind == EFFECT_EXIT && !(hazard->held.mode & HOLD_CHILD) &&
           !function_is_main(hazard->subject->function) && hold_is_intended(&hazard->held);
}

/* For when that rule is off. */
static GHashTable *find_unproven(const Reporter *reporter)
{
    Reporter other = reporter_new(reporter->engine, reporter->looker, "exit-deadlock", LEVEL_ERROR);
    exit_deadlock(&other);
    GHashTable *unproven = reporter_unproven_causes(&other);
    reporter_clear(&other);
    return unproven;
}

/* exit-deadlock speaks for these, unless it cannot show that a handler takes this very lock. */
static void remove_unproven(Reporter *reporter, GHashTable *deadlocks)
{
    g_autoptr(GHashTable) unproven = reporter->unproven_deadlocks
                                         ? g_hash_table_ref(reporter->unproven_deadlocks)
                                         : find_unproven(reporter);
    GHashTableIter causes;
    gpointer cause;
    gpointer match;
    for (g_hash_table_iter_init(&causes, deadlocks); g_hash_table_iter_next(&causes, &cause, &match);)
        if (GPOINTER_TO_INT(match) == MATCH_BY_TYPE && g_hash_table_contains(unproven, cause))
            g_hash_table_iter_replace(&causes, GINT_TO_POINTER(MATCH_NONE));
}

/* For each cause whose lock a handler can wait for, how well the two match. */
static GHashTable *find_deadlocks(Reporter *reporter)
{
    Engine *engine = reporter->engine;
    GHashTable *deadlocks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool has_doubt = false;
    for (guint i = 0; i < engine->hazards->len; i++) {
        const Effect *hazard = engine->hazards->pdata[i];
        if (!is_exit_under_lock(hazard) || !engine_blocks_handler(engine, hazard))
            continue;
        char *cause = cause_of_hold(&hazard->held);
        int match = (int)engine_handler_match(engine, hazard);
        has_doubt |= match == MATCH_BY_TYPE;
        match = MAX(match, GPOINTER_TO_INT(g_hash_table_lookup(deadlocks, cause)));
        g_hash_table_insert(deadlocks, cause, GINT_TO_POINTER(match));
    }
    if (has_doubt)
        remove_unproven(reporter, deadlocks);
    return deadlocks;
}

/* Whether a handler takes the lock, even if this exit lets it pass. */
static bool is_left_to_handlers(Engine *engine, GHashTable *deadlocks, const Effect *hazard)
{
    g_autofree char *cause = cause_of_hold(&hazard->held);
    gpointer match;
    return g_hash_table_lookup_extended(deadlocks, cause, NULL, &match)
               ? match != NULL
               : engine_handler_match(engine, hazard) != MATCH_NONE;
}

void exit_under_lock(Reporter *reporter)
{
    Engine *engine = reporter->engine;
    g_autoptr(GHashTable) deadlocks = find_deadlocks(reporter);
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) hazards = g_ptr_array_new();
    for (guint i = 0; i < engine->hazards->len; i++) {
        Effect *hazard = engine->hazards->pdata[i];
        if (!is_exit_under_lock(hazard) || is_left_to_handlers(engine, deadlocks, hazard))
            continue;
        g_ptr_array_add(hazards, hazard);
        if (lock_sym(hazard->held.lock))
            g_hash_table_add(wanted, lock_sym(hazard->held.lock));
    }
    g_autoptr(LockIndex) index = index_entries(engine, wanted);
    g_autoptr(GHashTable) by_lock =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < hazards->len; i++)
        check(reporter, &(Entries){index, by_lock}, hazards->pdata[i]);
}
