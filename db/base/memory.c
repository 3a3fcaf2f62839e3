#include "db/base/memory.h"

#include <sys/resource.h>

#define MAX_STACK ((guint64)1 << 30)
#define MIN_STACK ((guint64)16 << 20)
#define RESERVED ((guint64)512 << 20) /* for the libraries and a first heap */

static MemoryCap lower(MemoryCap cap, int resource, const char *command)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY || limit.rlim_cur >= cap.bytes)
        return cap;
    return (MemoryCap){limit.rlim_cur, command};
}

MemoryCap memory_cap(void)
{
    MemoryCap none = {G_MAXUINT64, NULL};
    return lower(lower(none, RLIMIT_AS, "ulimit -v"), RLIMIT_DATA, "ulimit -d");
}

gsize large_stack_size(void)
{
    guint64 spare = MAX(memory_cap().bytes, RESERVED) - RESERVED;
    return CLAMP(spare / 2, MIN_STACK, MAX_STACK);
}

char *memory_cap_note(void)
{
    MemoryCap cap = memory_cap();
    if (!cap.command)
        return g_strdup("");
    return g_strdup_printf("; memory is capped at %" G_GUINT64_FORMAT " MiB by `%s`, which may be too little",
                           cap.bytes >> 20, cap.command);
}
