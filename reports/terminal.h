/* The pieces that the text forms of check, why and handlers are made of. */
#pragma once

#include "reports/sources.h"

typedef struct {
    GString *out;
    const Report *report;
    Sources *sources;
} Terminal;

typedef enum {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_LABEL,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_ERROR
} Style;

Style level_style(Level level);

/* Appends `text`, made printable, and coloured if the report asks for it. */
void terminal_put(const Terminal *terminal, Style style, const char *text);

/* "file:line:column: ", or "exitlint: " with no location. */
void terminal_put_location(const Terminal *terminal, const Location *at);

/* Its place, level, message and rule, as a compiler would put them. */
void terminal_put_headline(const Terminal *terminal, const Finding *finding);

/* StoryRow * in aligned columns. */
void terminal_put_rows(const Terminal *terminal, const GPtrArray *rows);

/* "  label: text" as a line; nothing if `text` is NULL. */
void terminal_put_note(const Terminal *terminal, const char *label, const char *text);
void terminal_put_assumptions(const Terminal *terminal, const Finding *finding);

/* A model's rows are not indented, for pasting. */
void terminal_put_remedy(const Terminal *terminal, const char *text);

/* Its place and cause, its next places and its remedy. */
void terminal_put_blind_spot(const Terminal *terminal, const BlindSpot *spot);

/* What `exitlint confirm` takes, and what it saw: the fingerprint, the outcome, the fault and the stack. */
void terminal_put_outcome(const Terminal *terminal, const Finding *finding);

/* All that follows a headline: the story of the first of the `count` findings of `group`, and the other
 * places of them all. */
void terminal_put_story(const Terminal *terminal, const Finding *const *group, guint count);
