/* The contract between the files that each find one kind of blind spot. */
#pragma once

#include "rules/blind/blind.h"
#include "rules/blind/spots.h"

typedef struct {
    Engine *engine;
    Exclusion exclusion;
    Exposures *exposures;
    GPtrArray *spots;
    GHashTable *lock_pointers; /* a set of Sym *: those that have a spot as a lock, and need none as a call */
} Survey;

/* Whether it is the project's own code, can run, and is analysed by its body. */
static inline bool function_is_surveyed(const Function *function)
{
    return function->is_live && function_is_project(function) && function_body_runs(function);
}

/* Places by their cause, in the order in which the causes were met. */
typedef struct {
    GHashTable *by_cause;
    GPtrArray *lists; /* GArray * of SpotPlace; none is empty */
} Groups;

Groups groups_new(void);
void groups_clear(Groups *groups);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Groups, groups_clear)

/* Does nothing for a place in an excluded file. Causes are compared as pointers. */
void groups_add(const Survey *survey, Groups *groups, const void *cause, SpotPlace place);

/* The argument that an operand of the site's model stands for, or 0. */
guint32 operand_value(const Function *function, guint site, Operand operand);

/* The exit handler that a site registers, or 0. */
guint32 registered_value(const Function *function, guint site);

/* Appends the start of a model's row for this name: its `match` line. */
void append_match(GString *rows, const char *name);

/* A sentence, and on the lines after it the rows as a configuration file. The caller frees it. */
char *remedy_with_models(const char *sentence, const GString *rows);

void find_unseen_locks(Survey *survey);  /* unseen_locks.c */
void find_unknown_calls(Survey *survey); /* unknown_calls.c */
void find_partial_calls(Survey *survey); /* partial_calls.c */
void find_long_jumps(Survey *survey);    /* long_jumps.c */
void find_semaphores(Survey *survey);    /* semaphores.c */
void find_hidden_code(Survey *survey);   /* hidden_code.c */
void find_bounds(Survey *survey);        /* bounds.c */

/* linking.c. Adds to the ledger. */
void note_linking_losses(const Survey *survey);

/* census.c. A field counts once for each variable or field that it is seen to be a part of. */
guint count_locks(const Engine *engine);
