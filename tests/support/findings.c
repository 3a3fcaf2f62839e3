#include "tests/support/findings.h"

#include <string.h>

Finding *add_finding(Results *results, const char *file, guint line, const char *function)
{
    Finding *finding = finding_new("lock-leak", LEVEL_WARNING);
    finding->at = (Location){.file = g_strdup(file), .line = line, .column = 1};
    finding->function = g_strdup(function);
    finding->subject = g_strdup("lock");
    g_ptr_array_add(results->findings, finding);
    return finding;
}

Checkout *checkout_with(const char *path, const char *text)
{
    Checkout *checkout = checkout_new("/nonexistent");
    checkout->overlay = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    g_hash_table_insert(checkout->overlay, g_strdup(path), g_bytes_new(text, strlen(text)));
    return checkout;
}
