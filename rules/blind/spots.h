/* Blind spots while they are gathered, and their order. */
#pragma once

#include "db/results/results.h"
#include "rules/blind/exposure.h"

/* With the same stake, the worst first. */
typedef enum {
    SPOT_UNMODELLED_LOCK,
    SPOT_UNRECOGNISED_LOCK,
    SPOT_HIDDEN_CODE,
    SPOT_UNKNOWN_CALL,
    SPOT_BOUND,
    SPOT_KIND_COUNT,
} SpotKind;

typedef struct {
    Function *function;
    const Op *op;        /* NULL for the function as a whole */
    const char *subject; /* what is unseen there; it lasts as long as the codebase */
    Exposure exposure;
} SpotPlace;

typedef struct {
    SpotKind kind;
    GArray *places; /* SpotPlace */
    char *cause, *remedy;
} Spot;

/* An empty list of Spot *. */
GPtrArray *spots_new(void);

/* Puts the worst first, and keeps one of those that are at the same place in the source. */
void places_sort(GArray *places);

/* One cause with all its places, which are sorted and not empty. Takes the two strings. */
void spots_add(GPtrArray *spots, SpotKind kind, GArray *places, char *cause, char *remedy);

/* Sets Results.blind_spots. The least of a kind that has very many become one entry. */
void spots_publish(GPtrArray *spots, Results *results);
