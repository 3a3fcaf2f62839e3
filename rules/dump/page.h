/* The contract between the files that write a dump. Every text that they return belongs to the page. */
#pragma once

#include "rules/engine/query/engine.h"

typedef struct {
    Engine *engine;
    Function *function;
    GPtrArray *lines; /* char * */
    GPtrArray *texts; /* GString * */
} Page;

/* page.c */
const char *page_text(Page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
void page_line(Page *page, guint depth, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Writes "label: text", unless the text is empty. */
void page_item(Page *page, guint depth, const char *label, const char *text);

/* A text of items with commas between them. An empty item is left out. */
GString *page_list(Page *page);
void page_add(GString *list, const char *item);

typedef struct {
    guint32 bit;
    const char *name;
} FlagName;

/* The names of the bits that are set. `names` ends in a row with no name. */
const char *page_flags(Page *page, guint32 flags, const FlagName *names);

const char *spell_place(Page *page, const Function *function, const Op *op); /* with no op, of the name */
const char *spell_function(Page *page, const Function *function);
const char *spell_local(Page *page, const Function *function, gint64 local);

/* terms.c */
const char *spell_term(Page *page, const Term *term);
const char *spell_object(Page *page, const Term *address); /* what lies at the address */
const char *spell_constraint(Page *page, const Constraint *constraint);

/* body.c */
const char *spell_value(Page *page, guint32 id);
void dump_body(Page *page);

/* targets.c */
const char *spell_model(Page *page, const Function *function); /* "" if it has none */
void dump_targets(Page *page);

/* summaries.c */
void dump_summaries(Page *page);

/* candidates.c. Of the candidates (Candidate), those that are in the function. */
void dump_candidates(Page *page, const GArray *candidates);
