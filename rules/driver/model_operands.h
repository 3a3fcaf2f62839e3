/* Whether the arguments, locks and fields that one of the user's models names are there. */
#pragma once

#include "rules/engine/program/codebase.h"

typedef struct Operands Operands;

/* `rows` (Row *) are all of the user's. Both must outlive the result. */
Operands *operands_new(const Model *model, const GPtrArray *rows);
void operands_free(Operands *operands);

/* For each Sym with a model that is called: the most arguments that a call passes besides `this`. The caller
 * frees it. */
GHashTable *arguments_passed(const Codebase *codebase);

/* Notes a symbol that the model applies to. `passed` is from arguments_passed. */
void operands_see(Operands *operands, Codebase *codebase, const Sym *sym, GHashTable *passed);

/* Call it after a codebase's last operands_see. */
void operands_seek_near_names(Operands *operands, const Codebase *codebase);

/* As model_audit_warn. `match` is the model's pattern. */
void operands_warn(const Operands *operands, const char *file, const char *match, const char *excuse,
                   GPtrArray *warnings);
