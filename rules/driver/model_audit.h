/* Finds the user's models that do nothing, or that name what is not there. A model is sound if it is so in
 * any of the codebases that are shown to the audit. */
#pragma once

#include "rules/engine/program/codebase.h"

typedef struct ModelAudit ModelAudit;

/* `models` must outlive it. */
ModelAudit *model_audit_new(Models *models);
void model_audit_free(ModelAudit *audit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ModelAudit, model_audit_free)

/* The codebase must have its calls resolved. `libraries` (Library *) may be NULL. */
void model_audit_see(ModelAudit *audit, Codebase *codebase, const GPtrArray *libraries);

/* Appends "FILE:LINE:COLUMN: ..." (char *, which the array frees) for each fault, or nothing if it has seen
 * no codebase. `excuse` ends each that more code could cure, and may be empty. */
void model_audit_warn(const ModelAudit *audit, const char *file, const char *excuse, GPtrArray *warnings);
