/* Has the workers parse a list of units: scans them, builds the precompiled headers that pay, then parses. */
#pragma once

#include "analyzer/index/changes.h"
#include "analyzer/index/units.h"

typedef struct {
    Store *store;
    const Changes *changes;
    FileTree *tree;
    const char *root;
    const IndexOptions *options;
    IndexReport *report;
    gint64 deadline; /* on the monotonic clock */
} Indexing;

/* Parses the units (Unit *), the first ones first, and commits each result as it comes. */
bool schedule_run(const Indexing *indexing, const GPtrArray *units, GError **error);

/* The seconds since `*start`, which it sets to now. */
double lap(gint64 *start);
