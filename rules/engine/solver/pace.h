/* How an analysis tells its caller where it is, and is told to stop. Once it has stopped, runs and replays
 * end at once with wrong answers, so nothing that is computed from then on may be stored or reported. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Pace Pace;
struct Pace {
    bool (*may_go_on)(const Pace *pace); /* is called often, on the analysis's thread */
    void *data;                          /* the caller's */
    const char *doing;                   /* a static text */
    guint done, total;                   /* of that */
    bool has_stopped;
};

/* All take NULL, for an analysis that nobody watches. The first two ask the caller. */
bool pace_go_on(Pace *pace);
bool pace_reach(Pace *pace, const char *doing, guint done, guint total);
bool pace_has_stopped(const Pace *pace);
