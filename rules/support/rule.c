#include "rules/support/rule.h"

Reporter reporter_new(Engine *engine, const char *rule, Level level)
{
    return (Reporter){engine,
                      rule,
                      level,
                      g_ptr_array_new_with_free_func((GDestroyNotify)finding_free),
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

void reporter_clear(Reporter *reporter)
{
    g_ptr_array_unref(reporter->findings);
    g_hash_table_unref(reporter->by_cause);
    g_hash_table_unref(reporter->places);
}

char *cause_at(const Function *function, const Op *op, const char *detail)
{
    Place place = op ? op->place : function->body.place;
    return g_strdup_printf("%s:%u:%u %s", function_file(function, place.file), place.line, place.column,
                           detail);
}

char *cause_of_hold(const Hold *hold)
{
    const Sym *sym = lock_sym(hold->lock);
    return cause_at(hold->taken->function, hold->taken->op, sym ? sym->symbol.name : "");
}

/* Of two equally good places, the earlier in the source, whatever the order in which they were found. */
static bool is_better(guint rank, const Location *at, const Finding *known)
{
    if (rank != known->rank)
        return rank < known->rank;
    int order = g_strcmp0(at->file, known->at.file);
    if (order)
        return order < 0;
    return at->line != known->at.line ? at->line < known->at.line : at->column < known->at.column;
}

Finding *report(Reporter *reporter, char *cause, guint rank, const Function *function, const Op *op)
{
    bool is_new_place = !function || g_hash_table_add(reporter->places, cause_at(function, op, cause));
    guint slot = GPOINTER_TO_UINT(g_hash_table_lookup(reporter->by_cause, cause));
    Finding *known = slot ? reporter->findings->pdata[slot - 1] : NULL;
    Location at = function ? story_location(function, op) : (Location){0};
    if (known) {
        known->count += is_new_place;
        g_free(cause);
        if (!is_better(rank, &at, known)) {
            g_free(at.file);
            return NULL;
        }
    }
    Finding *finding = finding_new(reporter->rule, reporter->level);
    finding->at = at;
    finding->function = function ? story_name(function) : NULL;
    finding->rank = rank;
    if (known) {
        finding->count = known->count;
        finding_free(known);
        reporter->findings->pdata[slot - 1] = finding;
    } else {
        g_ptr_array_add(reporter->findings, finding);
        g_hash_table_insert(reporter->by_cause, cause, GUINT_TO_POINTER(reporter->findings->len));
    }
    return finding;
}

void finding_say(Finding *finding, const char *help, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    finding->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    finding->help = g_strdup(help);
}

const char *finding_about_lock(Reporter *reporter, Finding *finding, const Term *lock)
{
    finding->subject = lock_name(lock);
    while (lock->kind == TERM_FIELD && term_sym(lock->left) && lock->sym->owner &&
           lock->sym->owner->owner_count > 1)
        lock = lock->left; /* the declaration of a wrapper's inside is the same for every lock */
    finding->subject_at = story_declaration(reporter->engine, lock_sym(lock));
    return finding->subject;
}

void finding_weigh(Finding *finding, const Effect *effect)
{
    if (effect->path->evidence & EVIDENCE_IMPORT)
        finding->level = MIN(finding->level, LEVEL_WARNING);
}

static int compare_costs(gconstpointer left, gconstpointer right)
{
    guint a = effect_cost(*(const Effect *const *)left);
    guint b = effect_cost(*(const Effect *const *)right);
    return (a > b) - (a < b);
}

void effects_sort(GPtrArray *effects)
{
    g_ptr_array_sort(effects, compare_costs);
}
