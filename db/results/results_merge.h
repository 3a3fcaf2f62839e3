/* The results of several configurations of one project, as one. */
#pragma once

#include "db/results/results.h"

/* Adds the findings, handlers, limitations and blind spots of `more`, and frees it. What both have is there
 * once: a finding with the better of its two stories, and the places of both. The count of locks is the
 * greater. */
void results_merge(Results *results, Results *more);
