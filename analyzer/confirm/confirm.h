/* Shows that a finding can happen: runs the user's command under gdb, injects the fault and watches. */
#pragma once

#include "db/results/results.h"

typedef struct {
    const char *root;           /* of the project, as a real path */
    const char *const *command; /* NULL-terminated; it runs in the working folder */
    double timeout;             /* seconds, for each run of the command */
} Experiment;

/* Whether the finding's rule and story allow an experiment. */
bool confirm_can_try(const Finding *finding);

/* Runs the command, at most twice, for a finding that can be tried. What the command prints goes to standard
 * error. The caller frees the result. NULL with `error` set if gdb, the command, its debug information or
 * ptrace is missing, or if a binary is older than its sources.
 *
 * No process is left when it returns. SIGINT, SIGTERM, SIGHUP and SIGQUIT take effect once they have all
 * ended, so a caller stores each outcome before it asks for the next. */
Confirmation *confirm_finding(const Experiment *experiment, const Finding *finding, GError **error);
