/* The time budget: how parsing and the rules share it, and what is said when it runs out. */
#pragma once

#include "db/results/results.h"
#include "rules/engine/solver/pace.h"

/* Why a unit that was parsed is unchecked. */
#define BUDGET_STOPPED_RULES "the time budget ran out before the rules ended"

typedef struct {
    double seconds; /* 0 is no limit */
    gint64 started; /* on the monotonic clock */
    gint64 drawn;   /* when the rules' progress bar last was */
    guint64 turns;  /* how often the rules have asked to go on */
} Budget;

/* For one side of a change: it ends when that share of the whole has passed. */
Budget budget_part(const Budget *whole, double share);

/* When the run started, in microseconds from 1970. */
gint64 budget_start_time(const Budget *budget);

/* What parsing may take from now on, or 0 for no limit. It leaves time for the rules to judge what was
 * parsed. */
double budget_for_parsing(const Budget *budget, bool rules_follow);

/* Draws the rules' progress, and stops them when the time is up. `budget` must outlive it. */
Pace budget_pace(Budget *budget);

/* How many units are unchecked, and whether that is because the rules were stopped. */
guint budget_left_units(const Results *results);
bool budget_stopped_rules(const Results *results);

/* Says on standard error what the budget left undone, if anything, and how to finish it. */
void budget_warn(const Results *results);
