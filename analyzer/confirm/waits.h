/* What the kernel says of a thread that is not stopped. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    guint64 futex; /* what it waits on with no time limit, or 0 */
    bool is_running;
    guint64 wakings; /* how often it has slept */
    bool is_alone;   /* every other thread of its process waits with no time limit */
} Wait;

Wait wait_of(guint kernel_thread);
