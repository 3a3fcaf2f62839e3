/* Any bytes as a source file with suppression comments. */
#include "analyzer/triage/suppress_scan.h"

int LLVMFuzzerTestOneInput(const guint8 *data, gsize size)
{
    g_autoptr(GPtrArray) found = suppressions_scan((const char *)data, size);
    for (guint i = 0; i < found->len; i++) {
        const Suppression *suppression = found->pdata[i];
        g_assert(suppression->line >= 1 && suppression->line <= size && suppression->column >= 1);
        g_assert(suppression->fault || suppression->rules[0]);
        for (char **rule = suppression->rules; *rule; rule++)
            g_assert(g_utf8_validate(*rule, -1, NULL));
    }
    return 0;
}
