/* The order in which a parse read its text.
 *
 * A file that is read once is known by its key, whoever included it. Each inclusion of a project's file that
 * has no guard is a text of its own, which is known by where it was included. */
#pragma once

#include "analyzer/extract/worker/parse.h"

typedef struct Order Order;

Order *order_new(Parse *parse);
void order_free(Order *order);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Order, order_free)

/* Segment. The order owns the array. */
GArray *order_segments(const Order *order);

/* The Segment.text of a location in `file`. */
guint64 order_text_at(const Order *order, const SourceFile *file, CXSourceLocation location);

/* Whether a second #include of an entered file adds nothing. */
bool file_is_read_once(Parse *parse, SourceFile *file);

/* Looks places up in an array of Segments, which must outlive it. */
typedef struct Ranks Ranks;

Ranks *ranks_new(const GArray *segments);
void ranks_free(Ranks *ranks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ranks, ranks_free)

#define NO_RANK G_MAXINT32

/* The index of the segment that has the place, or NO_RANK. */
guint32 ranks_find(const Ranks *ranks, guint64 text, guint32 offset);
