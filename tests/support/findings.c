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
    checkout->overlay = overlay_new();
    overlay_put(checkout->overlay, path, (OverlayEntry){OVERLAY_FILE, g_bytes_new(text, strlen(text))});
    return checkout;
}
