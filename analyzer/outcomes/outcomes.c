#include "analyzer/outcomes/outcomes.h"

#include "db/store/store_outcomes.h"

/* Whether it holds for the finding. Either way its lines may have moved. */
static bool holds(StoredOutcome *stored, Checkout *checkout, const Finding *finding)
{
    g_autoptr(Seal) seal = stored ? seal_from_bytes(stored->seal) : NULL;
    return seal && seal_has_story(seal, finding) && seal_follow(seal, checkout, stored->confirmation);
}

static StoredOutcome *outcome_of(GHashTable *outcomes, const Finding *finding)
{
    return finding->fingerprint ? g_hash_table_lookup(outcomes, finding->fingerprint) : NULL;
}

bool outcomes_attach(Store *store, Checkout *checkout, Results *results, GError **error)
{
    g_autoptr(GHashTable) outcomes = store_outcomes(store, error);
    for (guint i = 0; outcomes && i < results->findings->len; i++) {
        Finding *finding = results->findings->pdata[i];
        StoredOutcome *stored = outcome_of(outcomes, finding);
        g_clear_pointer(&finding->confirmation, confirmation_free);
        if (holds(stored, checkout, finding))
            finding->confirmation = g_steal_pointer(&stored->confirmation);
    }
    return outcomes != NULL;
}

static gboolean has_fingerprint(gconstpointer finding, gconstpointer fingerprint)
{
    return g_strcmp0(((const Finding *)finding)->fingerprint, fingerprint) == 0;
}

static bool prune_one(Store *store, Checkout *checkout, const Results *results, const StoredOutcome *stored,
                      GError **error)
{
    guint index = 0;
    const Finding *finding =
        g_ptr_array_find_with_equal_func(results->findings, stored->fingerprint, has_fingerprint, &index)
            ? results->findings->pdata[index]
            : NULL;
    g_autoptr(Seal) seal = seal_from_bytes(stored->seal);
    if (!seal_follow(seal, checkout, stored->confirmation) ||
        (finding && !(seal_has_story(seal, finding) && seal_covers(seal, checkout, finding))))
        return store_drop_outcome(store, stored->fingerprint, error);
    g_autoptr(GBytes) moved = seal_to_bytes(seal);
    return g_bytes_equal(moved, stored->seal) ||
           store_keep_outcome(store, &(StoredOutcome){stored->fingerprint, stored->confirmation, moved},
                              error);
}

bool outcomes_prune(Store *store, Checkout *checkout, const Results *results, GError **error)
{
    g_autoptr(GHashTable) outcomes = store_outcomes(store, error);
    if (!outcomes)
        return false;
    g_autoptr(GList) all = g_hash_table_get_values(outcomes);
    for (const GList *link = all; link; link = link->next)
        if (!prune_one(store, checkout, results, link->data, error))
            return false;
    return true;
}

static bool shows_nothing(const Confirmation *confirmation)
{
    return confirmation->outcome == CONFIRMATION_NOT_REACHED ||
           confirmation->outcome == CONFIRMATION_INCONCLUSIVE;
}

Keeping outcomes_keep(Store *store, Checkout *checkout, const Defines *defines, const Finding *finding,
                      GError **error)
{
    g_autoptr(GHashTable) outcomes = store_outcomes(store, error);
    if (!outcomes)
        return OUTCOME_NOT_STORED;
    StoredOutcome *earlier = outcome_of(outcomes, finding);
    if (shows_nothing(finding->confirmation) && holds(earlier, checkout, finding) &&
        earlier->confirmation->outcome == CONFIRMATION_CONFIRMED)
        return OUTCOME_OUTWEIGHED;
    g_autoptr(Seal) seal = seal_new(finding, store, checkout, defines);
    g_autoptr(GBytes) bytes = seal_to_bytes(seal);
    const StoredOutcome outcome = {finding->fingerprint, finding->confirmation, bytes};
    return store_keep_outcome(store, &outcome, error) ? OUTCOME_STORED : OUTCOME_NOT_STORED;
}
