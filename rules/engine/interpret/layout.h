/* The order in which a body's blocks are run, its loops, and how long each local matters. */
#pragma once

#include "rules/engine/program/codebase.h"

typedef struct {
    guint32 ordinal;  /* in reverse postorder */
    guint32 position; /* of its first op, counting ops and block ends in that order */
    guint32 entries;  /* how many edges lead to it */
    guint32 loop_end; /* the position of the last edge back to it, or 0 */
    bool in_loop;
    bool in_tight_loop; /* one that does little but try again */
} BlockLayout;

typedef struct {
    guint32 *order; /* the reachable blocks, by ordinal */
    guint count;
    BlockLayout *blocks;
    guint32 *last_use; /* for each local, the last position at which it may be read */
    bool *is_read;     /* for each local, whether anything but an assignment to it names it */
    guint32 *catcher;  /* for each scope, the nearest one at or around it that is a catch clause, or 0 */
} Layout;

Layout layout_new(const Body *body);
void layout_clear(Layout *layout);
