/* Which finding tells the story of each place in the exit map, or why none does.
 *
 * The map has one place for each hold of a lock, and so has a finding, but the two need not have chosen the
 * same: they are in one function. The map names a lock as the handler does, and a finding as its holder does,
 * so 'Pool::mutex' may be 'pool.mutex'. */
#pragma once

#include "reports/report.h"

typedef struct ExitLinks ExitLinks;

/* One of the two is set. Both are borrowed from the report, or static. */
typedef struct {
    const Finding *finding;
    const char *reason; /* "a comment suppresses it" */
} ExitLink;

/* `findings` (Finding *, best first) are those that can be linked to. They and the report must outlive the
 * result. */
ExitLinks *exit_links_new(const Report *report, const GPtrArray *findings);
void exit_links_free(ExitLinks *links);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ExitLinks, exit_links_free)

/* An ExitLink for each of lock->exits, and then one for each other finding in which this handler takes a lock
 * of that name: the map has only so many places, and only the first of a handler's locks with one name. The
 * caller unrefs the array. */
GArray *exit_links_of(const ExitLinks *links, const Handler *handler, const HandlerLock *lock);

/* The name of the handler in the finding's story if that is not this one, else NULL. It is borrowed. */
const char *exit_link_other_handler(const Finding *finding, const Handler *handler);
