#include "rules/driver/model_audit.h"

#include "db/base/spelling.h"
#include "rules/driver/model_operands.h"
#include "rules/models/linker_name.h"
#include "rules/models/row.h"

/* How far a row has got with any name. */
typedef enum { FIT_NOTHING, FIT_NAME, FIT_OUTRANKED, FIT_APPLIES } Fit;

typedef struct {
    const Row *row;
    Fit fit;
    char *example; /* what got that far: a signature for FIT_NAME, and else a name */
    const Model *rival;
    Suggestion near;
    Operands *operands;
} Review;

struct ModelAudit {
    Models *models;
    Review *reviews; /* one for each of the user's rows */
    guint count;
    bool has_seen;
};

ModelAudit *model_audit_new(Models *models)
{
    const GPtrArray *rows = models_user_rows(models);
    ModelAudit *audit = g_new(ModelAudit, 1);
    *audit = (ModelAudit){models, g_new0(Review, rows->len), rows->len, false};
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = rows->pdata[i];
        audit->reviews[i] = (Review){.row = row, .operands = operands_new(&row->model, rows)};
    }
    return audit;
}

void model_audit_free(ModelAudit *audit)
{
    for (guint i = 0; i < audit->count; i++) {
        g_free(audit->reviews[i].example);
        g_free(audit->reviews[i].near.text);
        operands_free(audit->reviews[i].operands);
    }
    g_free(audit->reviews);
    g_free(audit);
}

/* Symbols come in no order, so of equal examples the first in the alphabet is kept. */
static void note_fit(Review *review, Fit fit, const char *example, const Model *rival)
{
    if (fit < review->fit || (fit == review->fit && strcmp(example, review->example) >= 0))
        return;
    g_free(review->example);
    review->example = g_strdup(example);
    review->fit = fit;
    review->rival = rival;
}

/* Returns whether the row applies. */
static bool see_name(Models *models, Review *review, const char *name, const char *signature)
{
    const Row *row = review->row;
    if (!pattern_matches(row->name, name))
        return false;
    if (signature && !row_fits_signature(row, signature)) {
        note_fit(review, FIT_NAME, signature, NULL);
        return false;
    }
    const Model *used = row->model.is_about_throwing ? models_find_throwing(models, name, signature)
                                                     : models_find(models, name, signature);
    bool applies = used == &row->model || (row->model.is_about_throwing && !row->model.action_count);
    note_fit(review, applies ? FIT_APPLIES : FIT_OUTRANKED, name, used);
    return applies;
}

/* A text may be a function's name for dlsym, and a variable or field may point to a function. */
static bool can_have_model(const Sym *sym)
{
    return sym->symbol.kind != SYMBOL_TYPE && sym->symbol.kind != SYMBOL_FILE;
}

static void see_symbols(ModelAudit *audit, Codebase *codebase)
{
    g_autoptr(GHashTable) passed = arguments_passed(codebase);
    for (guint i = 0; i < codebase->sym_list->len; i++) {
        const Sym *sym = codebase->sym_list->pdata[i];
        const char *signature = sym->symbol.kind == SYMBOL_TEXT ? NULL : sym->symbol.signature;
        for (guint k = 0; k < audit->count && can_have_model(sym); k++)
            if (see_name(audit->models, &audit->reviews[k], sym->symbol.name, signature))
                operands_see(audit->reviews[k].operands, codebase, sym, passed);
    }
}

static void see_linker_name(ModelAudit *audit, const char *symbol)
{
    g_autofree char *name = linker_name_qualified(symbol);
    for (guint i = 0; i < audit->count; i++)
        see_name(audit->models, &audit->reviews[i], name, NULL);
}

static void see_library(ModelAudit *audit, const Library *library)
{
    for (guint i = 0; i < library->imports->len; i++)
        see_linker_name(audit, library->imports->pdata[i]);
    for (guint i = 0; i < library->exports->len; i++)
        see_linker_name(audit, ((const LibraryExport *)library->exports->pdata[i])->name);
}

/* A pattern that fits the end of a name has only left out its scopes. */
static void seek_near_name(Review *review, const Codebase *codebase)
{
    for (guint i = 0; i < codebase->sym_list->len; i++) {
        const Sym *sym = codebase->sym_list->pdata[i];
        const char *name = sym->symbol.name;
        if (sym->symbol.kind != SYMBOL_FUNCTION)
            continue;
        suggestion_offer(&review->near, review->row->match->text, name, name);
        for (const char *end = strstr(name, "::"); end; end = strstr(end + 2, "::"))
            if (pattern_matches(review->row->name, end + 2))
                suggestion_offer(&review->near, end, end, name);
    }
}

void model_audit_see(ModelAudit *audit, Codebase *codebase, const GPtrArray *libraries)
{
    audit->has_seen = true;
    if (!audit->count)
        return;
    see_symbols(audit, codebase);
    for (guint i = 0; libraries && i < libraries->len; i++)
        if (!((const Library *)libraries->pdata[i])->is_system)
            see_library(audit, libraries->pdata[i]);
    for (guint i = 0; i < audit->count; i++) {
        if (audit->reviews[i].fit == FIT_NOTHING)
            seek_near_name(&audit->reviews[i], codebase);
        operands_seek_near_names(audit->reviews[i].operands, codebase);
    }
}

static char *describe_misfit(const ModelAudit *audit, const Review *review, const char *excuse)
{
    if (review->fit == FIT_NAME)
        return g_strdup_printf("fits no function's signature; one of that name has '%s'%s", review->example,
                               excuse);
    if (review->fit == FIT_NOTHING) {
        g_autofree char *near = suggestion_words(&review->near);
        return g_strdup_printf("matches no function that is defined or called%s%s", near, excuse);
    }
    for (guint i = 0; i < audit->count; i++)
        if (&audit->reviews[i].row->model == review->rival)
            return g_strdup_printf("is never used, as the one on line %u comes first for '%s'",
                                   audit->reviews[i].row->match->line, review->example);
    return g_strdup_printf("is never used, as an earlier one comes first for '%s'", review->example);
}

void model_audit_warn(const ModelAudit *audit, const char *file, const char *excuse, GPtrArray *warnings)
{
    for (guint i = 0; audit->has_seen && i < audit->count; i++) {
        const Review *review = &audit->reviews[i];
        const Node *match = review->row->match;
        operands_warn(review->operands, file, match->text, excuse, warnings);
        if (review->fit == FIT_APPLIES)
            continue;
        g_autofree char *fault = describe_misfit(audit, review, excuse);
        g_ptr_array_add(warnings, g_strdup_printf("%s:%u:%u: the model '%s' %s", file, match->line,
                                                  match->column, match->text, fault));
    }
}
