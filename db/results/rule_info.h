/* A rule as reports and the command line see it. All strings are static. */
#pragma once

#include "db/results/results.h"

typedef struct {
    const char *id;
    Level level;
    bool on_by_default;
    const char *summary; /* one sentence */
    const char *page;    /* docs/rules/ID.md, as Markdown */
} RuleInfo;
