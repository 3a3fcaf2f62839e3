/* Any bytes as the text before an #include. */
#include "analyzer/extract/worker/context.h"

int LLVMFuzzerTestOneInput(const guint8 *data, gsize size)
{
    IncludeContext context = context_after((const char *)data, size);
    g_assert(size > 0 || context == CONTEXT_BARE);
    return 0;
}
