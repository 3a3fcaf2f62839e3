/* The last step of a command: choose the findings to show, write them, and decide the status. */
#pragma once

#include "analyzer/cli/console/status.h"
#include "analyzer/cli/session/judge.h"
#include "analyzer/triage/baseline_file.h"
#include "reports/formats/render.h"

typedef struct {
    ReportFormat format;
    Baseline *baseline; /* or NULL */
    /* Finding *: what the Report's fields of these names borrow. */
    GPtrArray *fixed, *unjudged, *withheld;
} Publication;

/* Checks the format and the output, and reads the baseline, so that a mistake in them costs no analysis. */
Publication *publication_new(const Workspace *workspace, GError **error);
void publication_free(Publication *publication);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Publication, publication_free)

/* Reports a whole project's `results`, and removes from them the findings that the options leave out. With
 * a `base`, which may be NULL, those are also the ones that it has. */
Status publish_findings(Workspace *workspace, const Publication *publication, Results *results, Base *base,
                        GError **error);

/* The same in steps, for `confirm`, which runs between them: mark the findings that the baseline has, remove
 * and count those that the options leave out, and report the outcomes of the rest. `comparison` may be NULL.
 * Those that are removed only for being unproven move to `withheld`, unless that is NULL. */
Report publication_begin(Workspace *workspace, const Publication *publication, Results *results);
void publication_narrow(const Workspace *workspace, const Comparison *comparison, Results *results,
                        Report *report, GPtrArray *withheld);
Status publish_trial(Workspace *workspace, const Publication *publication, Report *report, GError **error);

/* Writes what `render` makes of `results`, for a command that answers a question. That is JSON if the
 * options say so, and else text. */
Status publish_answer(Workspace *workspace, const Results *results, GString *(*render)(const Report *report),
                      GError **error);

/* The same for the answer to a backtrace, which names findings of `results`. Marks those of the baseline. */
Status publish_hang(Workspace *workspace, Results *results, const Hang *hang, GError **error);

/* The same for an answer that is already in lines (char *), which it makes safe to show. */
Status publish_lines(const Workspace *workspace, const Results *results, const GPtrArray *lines,
                     GError **error);

/* What those end with: it warns of the units that were not fully analysed, which with --strict is an error.
 */
Status publish_gaps(const Workspace *workspace, const Results *results, GError **error);
