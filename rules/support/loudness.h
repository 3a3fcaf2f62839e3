/* The level that the user gives a rule in each file. A finding tells the story of its loudest place. */
#pragma once

#include "db/results/results.h"

typedef struct {
    /* `file` is a stored path; for NULL it gives the rule's highest level. NULL if all files are alike. */
    Level (*level)(const char *rule, const char *file, void *data);
    void *data;
} Loudness;

/* Whether the rule has a higher level in some other file. */
bool loudness_is_lowered(Loudness loudness, const char *rule, const char *file);

/* Higher for a place that would be shown at a higher level, or else whose file has a higher one. */
guint loudness_of(Loudness loudness, const char *rule, const char *file, Verdict verdict);
