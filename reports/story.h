/* A finding's path as rows of text, which the terminal, annotations and Markdown each lay out in their own
 * way. */
#pragma once

#include "reports/report.h"

/* All printable, never NULL. */
typedef struct {
    char *label; /* the part's, on its first row; otherwise empty */
    char *place; /* "device.cpp:4", or empty */
    char *text;
    bool minor; /* in a system header, or standing for steps that are left out */
} StoryRow;

void story_row_free(StoryRow *row);

/* StoryRow *. The middle of a long run of steps in system headers becomes one row. The trigger is a row with
 * the label "when", after the part that passes its test, or else after the first. */
GPtrArray *story_rows(const Report *report, const Finding *finding);

/* StoryRow *: one for each place of the `count` findings of `group`, but for that of the first, whose story
 * is told. */
GPtrArray *story_places(const Report *report, const Finding *const *group, guint count);

/* StoryRow *: one for each frame of the finding's confirmation, innermost first. */
GPtrArray *story_stack(const Report *report, const Finding *finding);

/* "#2 Pool::grow", and any remark on the frame, not yet printable. The caller frees it. */
char *story_frame(const Step *frame, guint number);

/* The message, verdict, outcome, path, stack, assumptions, help and other places as lines of plain text,
 * without the middle of a long part. It starts by saying so if the baseline has the finding. The caller frees
 * it. */
char *story_plain(const Report *report, const Finding *finding);

/* The verdict and, unless it is "supported", what it means. NULL if there is none. The caller frees it. */
char *story_verdict(const Finding *finding);

/* The trigger's text as it reads after the label "when", or NULL. It is borrowed, and not yet printable. */
const char *story_trigger(const Finding *finding);

/* The place of a part's thread among those of the finding, from 1. */
guint story_thread_number(const Finding *finding, const StoryPart *part);

/* "3 more places ...", or NULL when the finding stands for one. The caller frees it. */
char *story_count(const Finding *finding);

/* "LogError, std::bad_alloc": the types besides its subject, or NULL. The caller frees it. */
char *story_other_exceptions(const Finding *finding);

/* Printable text in which a place that opens it ("a.c:3: ...") or closes it ("... at a.c:3") is shown as by
 * append_path. The caller frees it. */
char *story_sentence(const Report *report, const char *text);

/* Appends a stored path, printable, and relative to report->cwd if that is set. */
void append_path(GString *out, const Report *report, const char *file);

/* The same with the line, if there is one. */
void append_place(GString *out, const Report *report, const Location *at);
