/* Which handlers wait for the lock that an exit holds. Exits that hold one lock in one way share the search.
 */
#include "rules/engine/program/link.h"
#include "rules/engine/query/lock_identity.h"
#include "rules/engine/query/usage.h"

enum { IN_STRICT_ORDER = 8 };

/* What the search asks of a hazard, its holder and its condition aside. Those can only rule out more. */
typedef struct {
    const Term *lock;
    guint mode;
    Ending ending;
    ProgramSet programs;
} HazardClass;

typedef struct {
    const HandlerTake *entry;
    guint64 cost;
    guint position; /* among the waiters, if all cost the same */
} Wait;

typedef struct {
    HazardClass class;
    GArray *waits;                       /* Wait, the cheapest first */
    GPtrArray *matches[MATCH_EXACT + 1]; /* HandlerTake *, whether or not they wait; none for MATCH_NONE */
    guint resume;                        /* the wait at which the last long visit ended */
    GHashTable *tested;                  /* a set of the lock_syms of the flags that the waits depend on */
    GHashTable *firsts;                  /* cache: from flags_digest to a GArray of the cheapest Waits */
} Waiters;

static guint hash_class(gconstpointer data)
{
    const HazardClass *class = data;
    return (guint)hash_mix(hash_mix(GPOINTER_TO_SIZE(class->lock), class->programs), class->mode);
}

static gboolean same_class(gconstpointer left, gconstpointer right)
{
    const HazardClass *a = left;
    const HazardClass *b = right;
    return a->lock == b->lock && a->mode == b->mode && a->ending == b->ending && a->programs == b->programs;
}

static void waiters_free(gpointer data)
{
    Waiters *waiters = data;
    g_array_unref(waiters->waits);
    g_ptr_array_unref(waiters->matches[MATCH_BY_TYPE]);
    g_ptr_array_unref(waiters->matches[MATCH_EXACT]);
    g_hash_table_unref(waiters->tested);
    g_hash_table_unref(waiters->firsts);
    g_free(waiters);
}

GHashTable *waiters_table_new(void)
{
    return g_hash_table_new_full(hash_class, same_class, waiters_free, NULL);
}

static bool runs_after(Engine *engine, const HandlerTake *entry, const Effect *hazard)
{
    const Function *registrar = entry->handler->registrar;
    return handler_take_runs(engine, entry, (Ending)hazard->mode, engine_programs_of(engine, hazard)) &&
           (!registrar || programs_use(engine, registrar->programs, hazard->held.taken->function));
}

bool store_contradicts(const Cell *store, const Constraint *need)
{
    return store->value->kind == TERM_CONSTANT && lock_match(store->address, need->term->left) &&
           !range_has(need->range, store->value->number);
}

/* Whether what the exiting thread stored in a place, or else saw there, is not what a handler needs. */
static bool exit_contradicts(const Snapshot *exit, const Constraint *need)
{
    const Term *place = need->term->left;
    for (guint i = 0; i < exit->cell_count; i++)
        if (lock_match(exit->cells[i].address, place))
            return store_contradicts(&exit->cells[i], need);
    for (guint i = 0; i < exit->constraint_count; i++) {
        const Constraint *seen = &exit->constraints[i];
        if (seen->term->kind == TERM_INITIAL && lock_match(seen->term->left, place))
            return !range_overlaps(need->range, seen->range);
    }
    return false;
}

/* Whether a flag on the way to the exit makes the handler skip its lock. */
static bool is_skipped(const Effect *hazard, const Effect *take)
{
    for (guint i = 0; i < take->when.constraint_count; i++) {
        const Constraint *need = &take->when.constraints[i];
        if (need->term->kind == TERM_INITIAL && exit_contradicts(&hazard->when, need))
            return true;
    }
    for (guint i = 0; i < take->when.released_count; i++)
        if (lock_match(take->when.released[i], take->subject))
            return true;
    return false;
}

/* exit() does not run the handler that called it a second time. */
static bool is_own_hold(const Effect *hazard, const HandlerTake *entry)
{
    const Function *holder = hazard->held.taken->function;
    if (holder != entry->handler->code)
        return false;
    bool is_called = false;
    FOR_EACH (const Function, caller, holder->callers)
        is_called |= caller->is_live;
    return !is_called && !function_is_exported(holder);
}

static bool may_wait_forever(Engine *engine, const HandlerTake *entry, const Effect *hazard)
{
    const Hold *held = &hazard->held;
    return lock_may_match(held->lock, entry->take->subject) && runs_after(engine, entry, hazard) &&
           lock_blocks(engine, hazard, entry->take) && !is_own_hold(hazard, entry) &&
           !relock_is_handled(engine, hazard, entry->take);
}

Evidence handler_take_evidence(const Effect *hazard, const Effect *take)
{
    return lock_match_evidence(hazard->held.lock, take->subject) |
           (is_skipped(hazard, take) ? EVIDENCE_ALLOWED_FOR : 0);
}

static bool is_far_fetched(const Effect *hazard, const Effect *take)
{
    return handler_take_evidence(hazard, take) & ~EVIDENCE_BY_TYPE;
}

static guint64 cost_of_wait(const Effect *hazard, const Effect *take)
{
    return (guint64)handler_take_evidence(hazard, take) * 4 + effect_cost(take) +
           (is_far_fetched(hazard, take) ? G_MAXUINT32 : 0);
}

static int compare_waits(gconstpointer left, gconstpointer right)
{
    const Wait *a = left;
    const Wait *b = right;
    return a->cost != b->cost ? (a->cost > b->cost) - (a->cost < b->cost)
                              : (a->position > b->position) - (a->position < b->position);
}

/* `nowhere` is set to stand for its paths. */
static Effect hazard_of_class(HazardClass class, Trace *nowhere)
{
    *nowhere = (Trace){.programs = class.programs};
    return (Effect){.kind = EFFECT_EXIT,
                    .mode = class.ending,
                    .path = nowhere,
                    .held = {.lock = class.lock, .taken = nowhere, .mode = class.mode}};
}

static void add_wait(Waiters *waiters, const HandlerTake *entry, guint64 cost)
{
    g_array_append_val(waiters->waits, ((Wait){entry, cost, waiters->waits->len}));
    const Snapshot *when = &entry->take->when;
    for (guint i = 0; i < when->constraint_count; i++)
        if (when->constraints[i].term->kind == TERM_INITIAL)
            g_hash_table_add(waiters->tested, lock_sym(when->constraints[i].term));
}

static Waiters *find_waiters(Engine *engine, HazardClass class)
{
    Waiters *waiters = g_new(Waiters, 1);
    *waiters = (Waiters){.class = class,
                         .waits = g_array_new(FALSE, FALSE, sizeof(Wait)),
                         .matches = {NULL, g_ptr_array_new(), g_ptr_array_new()},
                         .tested = g_hash_table_new(NULL, NULL),
                         .firsts = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    Trace nowhere;
    Effect any = hazard_of_class(class, &nowhere);
    FOR_EACH_LIKE (const HandlerTake, entry, engine->handler_takes, 0, class.lock) {
        Match match = lock_match(class.lock, entry->take->subject);
        match = entry->take->path->evidence & EVIDENCE_WIDE ? MIN(match, MATCH_BY_TYPE) : match;
        if (match && runs_after(engine, entry, &any))
            g_ptr_array_add(waiters->matches[match], (void *)entry);
        if (may_wait_forever(engine, entry, &any))
            add_wait(waiters, entry, cost_of_wait(&any, entry->take));
    }
    g_array_sort(waiters->waits, compare_waits);
    return waiters;
}

static Waiters *waiters_for(Engine *engine, const Effect *hazard)
{
    HazardClass class = {hazard->held.lock, hazard->held.mode, (Ending)hazard->mode,
                         engine_programs_of(engine, hazard)};
    Waiters *waiters = g_hash_table_lookup(engine->waiters, &class);
    if (!waiters) {
        waiters = find_waiters(engine, class);
        g_hash_table_add(engine->waiters, waiters);
    }
    return waiters;
}

/* The hazard's condition can only add to a cost. So once enough have kept theirs, no later one is cheaper.
 */
static GArray *cheapest_waits(Engine *engine, const Waiters *waiters, const Effect *hazard)
{
    GArray *waits = g_array_new(FALSE, FALSE, sizeof(Wait));
    for (guint i = 0, kept = 0; i < waiters->waits->len && kept < IN_STRICT_ORDER; i++) {
        Wait wait = g_array_index(waiters->waits, Wait, i);
        if (!may_wait_forever(engine, wait.entry, hazard))
            continue;
        guint64 cost = cost_of_wait(hazard, wait.entry->take);
        kept += cost == wait.cost;
        wait.cost = cost;
        g_array_append_val(waits, wait);
    }
    g_array_sort(waits, compare_waits);
    return g_array_set_size(waits, MIN(waits->len, IN_STRICT_ORDER));
}

/* Of all that exit_contradicts can ask of a hazard's condition. */
static guint64 flags_digest(const Waiters *waiters, const Snapshot *when)
{
    guint64 digest = 1;
    for (guint i = 0; i < when->cell_count; i++) {
        Cell cell = when->cells[i];
        if (g_hash_table_contains(waiters->tested, lock_sym(cell.address)))
            digest = hash_mix(hash_mix(digest, GPOINTER_TO_SIZE(cell.address)),
                              cell.value->kind == TERM_CONSTANT ? GPOINTER_TO_SIZE(cell.value) : 0);
    }
    for (guint i = 0; i < when->constraint_count; i++) {
        Constraint seen = when->constraints[i];
        if (seen.term->kind == TERM_INITIAL && g_hash_table_contains(waiters->tested, lock_sym(seen.term)))
            digest = hash_mix(hash_mix(digest, GPOINTER_TO_SIZE(seen.term)), GPOINTER_TO_SIZE(seen.range));
    }
    return digest;
}

/* Those of any hazard with the same flags, unless this one's holder rules some out. The caller frees them. */
static GArray *first_waits(Engine *engine, Waiters *waiters, const Effect *hazard)
{
    gpointer key = GSIZE_TO_POINTER(flags_digest(waiters, &hazard->when));
    GArray *waits = g_hash_table_lookup(waiters->firsts, key);
    if (!waits) {
        Trace nowhere;
        Effect any = hazard_of_class(waiters->class, &nowhere);
        any.when = hazard->when;
        waits = cheapest_waits(engine, waiters, &any);
        g_hash_table_insert(waiters->firsts, key, waits);
    }
    for (guint i = 0; i < waits->len; i++)
        if (!may_wait_forever(engine, g_array_index(waits, Wait, i).entry, hazard))
            return cheapest_waits(engine, waiters, hazard);
    return g_array_ref(waits);
}

static bool is_among(const GArray *waits, const HandlerTake *entry)
{
    for (guint i = 0; i < waits->len; i++)
        if (g_array_index(waits, Wait, i).entry == entry)
            return true;
    return false;
}

void engine_each_blockable(Engine *engine, const Effect *hazard, WaitVisitor *visit, void *data)
{
    if (!pace_go_on(engine->solver->options.pace))
        return;
    Waiters *waiters = waiters_for(engine, hazard);
    g_autoptr(GArray) first = first_waits(engine, waiters, hazard);
    for (guint i = 0; i < first->len; i++)
        if (!visit(hazard, g_array_index(first, Wait, i).entry, data))
            return;
    for (guint i = 0; first->len == IN_STRICT_ORDER && i < waiters->waits->len; i++) {
        guint at = (waiters->resume + i) % waiters->waits->len;
        const HandlerTake *entry = g_array_index(waiters->waits, Wait, at).entry;
        if (!is_among(first, entry) && may_wait_forever(engine, entry, hazard) &&
            !visit(hazard, entry, data)) {
            waiters->resume = at;
            return;
        }
    }
}

bool engine_blocks_handler(Engine *engine, const Effect *hazard)
{
    g_autoptr(GArray) first = first_waits(engine, waiters_for(engine, hazard), hazard);
    return first->len && !is_far_fetched(hazard, g_array_index(first, Wait, 0).entry->take);
}

Match engine_handler_match(Engine *engine, const Effect *hazard)
{
    const Waiters *waiters = waiters_for(engine, hazard);
    for (Match match = MATCH_EXACT; match > MATCH_NONE; match--)
        for (guint i = 0; i < waiters->matches[match]->len; i++)
            if (runs_after(engine, waiters->matches[match]->pdata[i], hazard))
                return match;
    return MATCH_NONE;
}

GHashTable *engine_hanging_exits(Engine *engine)
{
    GHashTable *ops = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < engine->hazards->len; i++) {
        const Effect *hazard = engine->hazards->pdata[i];
        if (hazard->kind == EFFECT_EXIT && hazard->path->op && engine_blocks_handler(engine, hazard))
            g_hash_table_add(ops, (void *)hazard->path->op);
    }
    return ops;
}

bool exit_hangs_at(GHashTable *hanging, const Effect *exit)
{
    for (const Trace *step = exit->path; step; step = step->next)
        if (g_hash_table_contains(hanging, step->op))
            return true;
    return false;
}
