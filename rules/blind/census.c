/* How many locks the analysis saw held. */
#include "rules/blind/survey.h"
#include "rules/engine/query/lock_identity.h"

typedef struct {
    GHashTable *locks;      /* a hash of each lock's name, or the local_key of one that has none */
    GHashTable *endings;    /* the hashes of the names that are the end of a longer one */
    GHashTable *parameters; /* the local_key of each that was followed to the callers */
} Census;

static gpointer local_key(const Function *function, gint64 number)
{
    return GSIZE_TO_POINTER(hash_mix(hash_mix(0, function->index), (guint64)number));
}

static gpointer name_key(gconstpointer rest, const Sym *sym)
{
    return GSIZE_TO_POINTER(hash_mix(GPOINTER_TO_SIZE(rest), sym->symbol.key));
}

/* The name goes back as far as the last pointer, so that `a.lock` and `b.lock` are two. */
static void add_name(Census *census, const Term *lock)
{
    gpointer key = name_key(NULL, lock_sym(lock));
    while (!lock->sym)
        lock = lock->left;
    while (term_is_part(lock)) {
        lock = lock->left;
        if (lock->sym) {
            g_hash_table_add(census->endings, key);
            key = name_key(key, lock->sym);
        }
    }
    g_hash_table_add(census->locks, key);
}

static void add_parameter(Census *census, const Function *function, guint index);

static void add_argument(Census *census, const Function *caller, guint32 value)
{
    Sym *sym = value_sym(caller, value);
    if (sym)
        g_hash_table_add(census->locks, name_key(NULL, sym->only_target ? sym->only_target : sym));
    else if (value_parameter(caller, value) != NO_PARAMETER)
        add_parameter(census, caller, value_parameter(caller, value));
    else if (caller->body.values[value].kind == VALUE_LOCAL)
        g_hash_table_add(census->locks, local_key(caller, caller->body.values[value].number));
}

/* A lock that is a parameter is whichever the callers pass. If it has none, it is some user's. */
static void add_parameter(Census *census, const Function *function, guint index)
{
    if (!g_hash_table_add(census->parameters, local_key(function, index)))
        return;
    if (!function->callers && function->is_live)
        g_hash_table_add(census->locks, local_key(function, index));
    FOR_EACH (const Function, caller, function->callers) {
        if (caller->kind == FUNCTION_CHOICE)
            add_parameter(census, caller, index);
        for (guint site = 0; site < function_site_count(caller); site++)
            if (caller->callees[site] == function)
                add_argument(census, caller, op_argument(caller, function_site(caller, site), index));
    }
}

static void add_lock(Census *census, const Function *function, const Term *lock)
{
    const Term *object = term_object(lock);
    if (lock_sym(lock))
        add_name(census, lock);
    else if (object->kind == TERM_PARAMETER)
        add_parameter(census, function, (guint)object->number);
    else
        g_hash_table_add(census->locks,
                         local_key(function, object->kind == TERM_LOCAL ? object->number : RETURN_LOCAL));
}

/* A once control, and a lock that is left held, may have no site under them. */
static void add_from_summary(Census *census, const Engine *engine, const Instance *instance)
{
    const Summary *summary = &instance->summary;
    FOR_EACH_EFFECT (take, summary, EFFECT_TAKE)
        if ((take->mode & HOLD_ONCE) && lock_sym(take->subject))
            add_name(census, take->subject);
    for (guint i = 0; i < summary->outcome_count; i++)
        for (guint k = 0; k < summary->outcomes[i].hold_count; k++) {
            const Hold *hold = &summary->outcomes[i].holds[k];
            if (hold_is_lock(engine, hold) && lock_sym(hold->lock))
                add_lock(census, instance->function, hold->lock);
        }
}

static gboolean is_ending(gpointer key, gpointer value G_GNUC_UNUSED, gpointer endings)
{
    return g_hash_table_contains(endings, key);
}

guint count_locks(const Engine *engine)
{
    const Solver *solver = engine->solver;
    g_autoptr(GHashTable) locks = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) parameters = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) endings = g_hash_table_new(NULL, NULL);
    Census census = {locks, endings, parameters};
    for (guint i = 0; i < solver->held_sites->len; i++) {
        const HeldSite *held = &g_array_index(solver->held_sites, HeldSite, i);
        if (held_site_is_lock(engine, held))
            add_lock(&census, held->function, held->lock);
    }
    for (guint i = 0; i < solver->instances->len; i++)
        if (function_is_project(((const Instance *)solver->instances->pdata[i])->function))
            add_from_summary(&census, engine, solver->instances->pdata[i]);
    g_hash_table_foreach_remove(locks, is_ending, endings);
    return g_hash_table_size(locks);
}
