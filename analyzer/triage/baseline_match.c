/* Which entry of a baseline each finding is, and whether that excuses it. */
#include "analyzer/triage/baseline_private.h"
#include "analyzer/triage/fingerprint.h"
#include "db/base/text.h"

#include <string.h>

/* How a finding's file and function may differ from its entry's. */
typedef enum {
    MOVE_NONE,
    MOVE_RENAMED,  /* the entry's file is gone */
    MOVE_LEFT,     /* it is there, but the function is not */
    MOVE_HEADLINE, /* of a finding with places in several functions, another comes first */
} Move;

typedef struct {
    guint version;
    Move move;
    bool needs_hint;
    bool needs_signature; /* else the parameters may have changed */
} Pass;

/* The surest come first, so that a guess only chooses among what is left. */
static const Pass passes[] = {
    {2, MOVE_NONE, true, true},      {2, MOVE_NONE, false, true},     {1, MOVE_NONE, true, false},
    {1, MOVE_NONE, false, false},    {2, MOVE_NONE, true, false},     {2, MOVE_NONE, false, false},
    {2, MOVE_RENAMED, true, true},   {2, MOVE_RENAMED, false, true},  {2, MOVE_RENAMED, false, false},
    {2, MOVE_LEFT, true, true},      {2, MOVE_HEADLINE, true, false}, {1, MOVE_RENAMED, true, false},
    {1, MOVE_RENAMED, false, false},
};

/* Version 1 does not quote a file name with blanks in it. */
static void find_old_file(Entry *entry, const Checkout *checkout)
{
    for (const char *end = entry->words; *end; end += *end != '\0') {
        end += strcspn(end, " \t");
        g_autofree char *file = g_strndup(entry->words, end - entry->words);
        if (checkout_has(checkout, file)) {
            g_free(entry->file);
            entry->file = g_steal_pointer(&file);
        }
    }
}

static bool takes_part(const Pass *pass, const Entry *entry, const Checkout *checkout)
{
    if (entry->version != pass->version)
        return false;
    if (pass->move == MOVE_RENAMED)
        return !checkout_has(checkout, entry->file);
    return pass->move != MOVE_LEFT || (checkout_has(checkout, entry->file) &&
                                       checkout_lacks_name(checkout, entry->file, entry->function));
}

/* What an entry and its finding have in common in this pass. */
static char *key_of(const Pass *pass, const Entry *entry)
{
    if (pass->version == 1 && pass->move == MOVE_NONE)
        return g_strndup(entry->fingerprint, FINGERPRINT_IDENTITY_DIGITS);
    if (pass->version == 1 || pass->move == MOVE_HEADLINE)
        return g_strdup(entry->rule);
    return g_strjoin("\n", entry->rule, entry->function, pass->move == MOVE_NONE ? entry->file : "", NULL);
}

static bool shares_hint(const Entry *accepted, const Entry *found)
{
    for (guint i = 0; i < accepted->hints->len; i++)
        for (guint k = 0; k < found->hints->len; k++)
            if (g_array_index(accepted->hints, guint32, i) == g_array_index(found->hints, guint32, k))
                return true;
    return false;
}

static bool shares_subject(const Entry *accepted, const Entry *found)
{
    for (guint i = 0; i < found->exceptions->len; i++)
        if (names_have(accepted->exceptions, found->exceptions->pdata[i]))
            return true;
    return g_str_equal(accepted->subject, found->subject);
}

/* If its namesakes are as they were, this is the function whose parameters have changed. What an older
 * release stored has neither verdicts nor signatures. */
static bool is_same_overload(const Pass *pass, const Entry *accepted, const Entry *found)
{
    return g_str_equal(accepted->signature, found->signature) ||
           (!pass->needs_signature && (accepted->overloads == found->overloads || !found->has_verdict));
}

static bool fits_old(const Pass *pass, const Entry *accepted, const Entry *found)
{
    if (pass->needs_hint && accepted->line_hint != found->line_hint)
        return false;
    if (pass->move == MOVE_NONE)
        return true;
    g_autofree char *identity =
        fingerprint_identity(found->rule, accepted->file, found->function, found->subject);
    return g_str_has_prefix(accepted->fingerprint, identity);
}

static bool fits(const Pass *pass, const Entry *accepted, const Entry *found)
{
    if (pass->version == 1)
        return fits_old(pass, accepted, found);
    bool needs_hint = pass->needs_hint || (pass->move != MOVE_NONE && !*accepted->function);
    if ((needs_hint && !shares_hint(accepted, found)) || !shares_subject(accepted, found))
        return false;
    return pass->move == MOVE_HEADLINE ? !g_str_equal(accepted->function, found->function)
                                       : is_same_overload(pass, accepted, found);
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Of two entries that fit, the one that accepts less leaves the other to a finding that needs it. */
static bool is_closer(const Entry *a, const Entry *b, const Entry *found)
{
    const int orders[] = {
        g_str_equal(base_name(a->file), base_name(found->file)) -
            g_str_equal(base_name(b->file), base_name(found->file)),
        (int)a->verdict - (int)b->verdict,
        (a->place_count < b->place_count) - (a->place_count > b->place_count),
        (int)b->exceptions->len - (int)a->exceptions->len,
        g_str_equal(a->fingerprint, found->fingerprint) - g_str_equal(b->fingerprint, found->fingerprint),
    };
    for (gsize i = 0; a->version > 1 && i < G_N_ELEMENTS(orders); i++)
        if (orders[i])
            return orders[i] > 0;
    return false;
}

static void pair(const Pass *pass, const GPtrArray *group, Found *found, bool needs_cover)
{
    Accepted *best = NULL;
    for (guint i = 0; group && i < group->len; i++) {
        Accepted *accepted = group->pdata[i];
        if (!accepted->found && fits(pass, accepted->entry, found->entry) &&
            (!needs_cover || entry_covers(accepted->entry, found->entry)) &&
            (!best || is_closer(accepted->entry, best->entry, found->entry)))
            best = accepted;
    }
    found->accepted = best;
    if (best)
        best->found = found;
}

/* From key_of to an array of Accepted. */
static GHashTable *group_unpaired(const Baseline *baseline, const Pass *pass, const Checkout *checkout)
{
    GHashTable *groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < baseline->accepted->len; i++) {
        Accepted *accepted = baseline->accepted->pdata[i];
        if (accepted->found || !takes_part(pass, accepted->entry, checkout))
            continue;
        g_autofree char *key = key_of(pass, accepted->entry);
        if (!g_hash_table_contains(groups, key))
            g_hash_table_insert(groups, g_strdup(key), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(groups, key), accepted);
    }
    return groups;
}

static void pair_all(const Baseline *baseline, const Pass *pass, GHashTable *groups, bool needs_cover)
{
    for (guint i = 0; g_hash_table_size(groups) && i < baseline->found->len; i++) {
        Found *found = baseline->found->pdata[i];
        g_autofree char *key = found->accepted ? NULL : key_of(pass, found->entry);
        if (key)
            pair(pass, g_hash_table_lookup(groups, key), found, needs_cover);
    }
}

void baseline_match(Baseline *baseline, const Results *results, Checkout *checkout, bool is_rewriting)
{
    g_ptr_array_set_size(baseline->found, 0);
    for (guint i = 0; i < results->findings->len; i++) {
        Found found = {.entry = entry_of_finding(results->findings->pdata[i], checkout)};
        g_ptr_array_add(baseline->found, g_memdup2(&found, sizeof found));
    }
    for (guint i = 0; i < baseline->accepted->len; i++) {
        Accepted *accepted = baseline->accepted->pdata[i];
        accepted->found = NULL;
        if (accepted->entry->version == 1)
            find_old_file(accepted->entry, checkout);
    }
    for (const Pass *pass = passes; pass < passes + G_N_ELEMENTS(passes); pass++) {
        if (pass->version == 1 && pass->move != MOVE_NONE && !is_rewriting)
            continue;
        g_autoptr(GHashTable) groups = group_unpaired(baseline, pass, checkout);
        pair_all(baseline, pass, groups, true);
        pair_all(baseline, pass, groups, false);
    }
}

static char *reason_of(const Entry *entry)
{
    return entry->reason ? text_decode(entry->reason, strlen(entry->reason), LEGACY_LATIN1) : NULL;
}

static void mark_outgrown(Finding *finding, const Entry *accepted, const Entry *found)
{
    g_autofree char *excess = entry_excess(accepted, found);
    int place = entry_new_place(accepted, found);
    finding->beyond_baseline = g_strconcat(excess, place < 0 ? "" : "; this place is new", NULL);
    if (place > 0)
        finding_lead_with(finding, (guint)place - 1);
}

void baseline_apply(Baseline *baseline, Results *results, Checkout *checkout)
{
    baseline_match(baseline, results, checkout, false);
    for (guint i = 0; i < results->findings->len; i++) {
        Finding *finding = results->findings->pdata[i];
        const Found *found = baseline->found->pdata[i];
        const Entry *accepted = found->accepted ? found->accepted->entry : NULL;
        g_clear_pointer(&finding->baseline_reason, g_free);
        g_clear_pointer(&finding->beyond_baseline, g_free);
        finding->in_baseline = accepted && entry_covers(accepted, found->entry);
        if (accepted)
            finding->baseline_reason = reason_of(accepted);
        if (accepted && !finding->in_baseline)
            mark_outgrown(finding, accepted, found->entry);
    }
}

/* A finding can rest on any unit, such as one that only registers a handler or makes an object. */
static bool may_be_hidden(const Entry *entry, const Results *results, const BaselineScope *scope)
{
    for (guint i = 0; i < results->problems->len; i++) {
        const UnitProblem *problem = results->problems->pdata[i];
        if (problem->kind != UNIT_SKIPPED &&
            (!scope->ignores_gaps || g_strcmp0(problem->file, entry->file) == 0))
            return true;
    }
    return false;
}

bool baseline_can_judge(const Entry *entry, const Results *results, const BaselineScope *scope)
{
    if (g_ptr_array_find_with_equal_func(results->rules_off, entry->rule, g_str_equal, NULL) ||
        may_be_hidden(entry, results, scope))
        return false;
    Sight sight = scope->sight ? scope->sight(entry->rule, entry->file, scope->data) : SIGHT_ANALYSED;
    return sight == SIGHT_ANALYSED || (sight == SIGHT_UNREAD && scope->ignores_gaps);
}

static char *name_or_null(const char *name)
{
    return name && *name ? g_strdup(name) : NULL;
}

static Finding *finding_of_entry(const Entry *entry)
{
    Finding *finding = finding_new(entry->rule, LEVEL_OFF);
    finding->at.file = name_or_null(entry->file);
    finding->fingerprint = g_strdup(entry->fingerprint);
    finding->baseline_reason = reason_of(entry);
    if (entry->version > 1) {
        finding->function = name_or_null(entry->function);
        finding->subject = name_or_null(entry->subject);
    } else if (g_str_has_prefix(entry->words, entry->file)) {
        finding->subject = g_strstrip(g_strdup(entry->words + strlen(entry->file)));
    }
    return finding;
}

void baseline_list_unfound(const Baseline *baseline, const Results *results, const BaselineScope *scope,
                           GPtrArray *fixed, GPtrArray *unjudged)
{
    for (guint i = 0; i < baseline->accepted->len; i++) {
        const Accepted *accepted = baseline->accepted->pdata[i];
        if (!accepted->found)
            g_ptr_array_add(baseline_can_judge(accepted->entry, results, scope) ? fixed : unjudged,
                            finding_of_entry(accepted->entry));
    }
}

BaselineTally baseline_tally(const Baseline *baseline, const Results *results, const BaselineScope *scope)
{
    g_autoptr(GPtrArray) fixed = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
    g_autoptr(GPtrArray) unjudged = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
    baseline_list_unfound(baseline, results, scope, fixed, unjudged);
    return (BaselineTally){fixed->len, unjudged->len};
}
