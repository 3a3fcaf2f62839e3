/* What a question is about, and the parts of each answer. */
#include "db/base/error.h"
#include "rules/answers/inquiry.h"
#include "rules/blind/blind.h"
#include "rules/support/by_name.h"
#include "rules/support/verdict.h"

/* docs/limits.md states this. */
enum { MAX_EXPLAINED = 40 };

struct Subjects {
    Engine *engine;
    const Pasted *pasted;
    GPtrArray *functions; /* Function *: with a body, in source order, and then without */
    GPtrArray *locks;     /* ChosenLock * */
    char *modelled;       /* the name of a function that only a model knows of, or NULL */
};

void subjects_free(Subjects *subjects)
{
    g_ptr_array_unref(subjects->functions);
    g_ptr_array_unref(subjects->locks);
    g_free(subjects->modelled);
    g_free(subjects);
}

static char *modelled_name(Codebase *codebase, const Pasted *pasted)
{
    g_autoptr(GPtrArray) names = pasted_names(pasted);
    for (guint i = 0; i < names->len; i++)
        if (models_find(codebase->models, names->pdata[i], NULL))
            return g_strdup(names->pdata[i]);
    return NULL;
}

/* A lock's line is not that of the function round it, nor of the one that initialises it. */
static void keep_those_that_start_at(GPtrArray *functions, guint line)
{
    for (guint i = functions->len; i-- > 0;) {
        const Function *function = functions->pdata[i];
        if (function->body.first_line != line || function_runs_at_load(function) ||
            function_has(function, SYMBOL_IMPLICIT))
            g_ptr_array_remove_index(functions, i);
    }
}

static bool fail_for(Engine *engine, const Pasted *pasted, GError **error)
{
    const Sym *variable = pasted->file ? NULL : variable_pasted(engine->codebase, pasted);
    if (variable)
        return FAIL(error,
                    "the analysed code defines no function called '%s', and nothing is seen to lock '%s'; "
                    "`exitlint check --blind-spots` lists the lock functions that are not understood",
                    pasted->name, variable->symbol.name);
    g_autoptr(GPtrArray) locks = all_lock_names(engine);
    return pasted_fail(engine->codebase, pasted, locks, error);
}

Subjects *subjects_find(Engine *engine, const Pasted *pasted, GError **error)
{
    Codebase *codebase = engine->codebase;
    g_autoptr(Subjects) subjects = g_new(Subjects, 1);
    *subjects =
        (Subjects){engine, pasted, functions_pasted(codebase, pasted), locks_pasted(engine, pasted), NULL};
    GPtrArray *functions = subjects->functions;
    if (subjects->locks->len && !pasted->name)
        keep_those_that_start_at(functions, pasted->line);
    if (!pasted->file || (pasted->line && !functions->len))
        g_ptr_array_extend_and_steal(
            functions, outside_functions_pasted(codebase, pasted, functions->len || subjects->locks->len));
    if (functions->len || subjects->locks->len)
        return g_steal_pointer(&subjects);
    subjects->modelled = modelled_name(codebase, pasted);
    return subjects->modelled || fail_for(engine, pasted, error) ? g_steal_pointer(&subjects) : NULL;
}

static void push(Codebase *codebase, GHashTable *lists, const void *key, const void *item)
{
    List *others = g_hash_table_lookup(lists, key);
    list_push(codebase, &others, (void *)item);
    g_hash_table_insert(lists, (void *)key, others);
}

static Desk desk_new(const Subjects *subjects, const GArray *candidates, const Results *results)
{
    Engine *engine = subjects->engine;
    Desk desk = {.engine = engine,
                 .sites = sites_new(engine),
                 .looker = looker_new(engine, evidence_doubt, true),
                 .candidates = candidates,
                 .findings = results->findings,
                 .candidates_in = g_hash_table_new(NULL, NULL),
                 .hazards = g_hash_table_new(NULL, NULL),
                 .handlers = g_hash_table_new(NULL, NULL),
                 .handler_takes = engine_handler_takes(engine)};
    for (guint i = engine->hazards->len; i-- > 0;)
        push(engine->codebase, desk.hazards, ((const Effect *)engine->hazards->pdata[i])->path->op,
             engine->hazards->pdata[i]);
    for (guint i = candidates->len; i-- > 0;)
        push(engine->codebase, desk.candidates_in, g_array_index(candidates, Candidate, i).function,
             &g_array_index(candidates, Candidate, i));
    for (guint i = 0; i < engine->handlers->len; i++)
        g_hash_table_add(desk.handlers, ((const ExitHandler *)engine->handlers->pdata[i])->code);
    return desk;
}

static void desk_clear(Desk *desk)
{
    sites_free(desk->sites);
    looker_free(desk->looker);
    g_clear_pointer(&desk->spots, g_ptr_array_unref);
    g_hash_table_unref(desk->candidates_in);
    g_hash_table_unref(desk->hazards);
    g_hash_table_unref(desk->handlers);
    g_ptr_array_unref(desk->handler_takes);
}

static Inquiry inquiry_new(const Desk *desk, ExplainedKind kind, Finding *note, const GPtrArray *functions)
{
    return (Inquiry){.desk = desk,
                     .out = explanation_new(kind, note),
                     .above = walk_up(functions),
                     .told = g_hash_table_new(NULL, NULL),
                     .relied_on = g_ptr_array_new()};
}

static Explanation *inquiry_finish(Inquiry *inquiry)
{
    walk_clear(&inquiry->above);
    g_hash_table_unref(inquiry->told);
    g_ptr_array_unref(inquiry->relied_on);
    return inquiry->out;
}

/* Each path through it that a rule could report gets its reason, and the rest one between them. */
static void explain_quiet(Inquiry *inquiry, const Function *function)
{
    if (!function->is_live) {
        inquiry_no_path(inquiry, NULL, NULL, g_strdup("nothing in the analysed code can run it"));
        return;
    }
    explain_locks(inquiry);
    explain_throws(inquiry);
    if (!inquiry->out->reasons->len)
        inquiry_no_path(inquiry, NULL, NULL, g_strdup("it leads to no exit, throw or lock"));
    explain_unseen(inquiry);
}

static Explanation *explain_bodiless(const Desk *desk, const GPtrArray *overloads)
{
    Inquiry inquiry = inquiry_new(desk, EXPLAINED_OUTSIDE, NULL, overloads);
    explain_outside(&inquiry, overloads);
    mention_for_functions(&inquiry);
    return inquiry_finish(&inquiry);
}

/* `desk->spots` is NULL if no reasons are wanted. */
static Explanation *explain_body(const Desk *desk, const Pasted *pasted, const GPtrArray *instances,
                                 bool is_in_full)
{
    Function *first = instances->pdata[0];
    Inquiry inquiry = inquiry_new(desk, EXPLAINED_FUNCTION, note_of_function(desk->engine, first), instances);
    for (guint i = 0; i < instances->len; i++) {
        remark_on_models(&inquiry, instances->pdata[i]);
        if (!function_is_project(first))
            remark_on_callers(&inquiry, instances->pdata[i]);
        if (!pasted->name)
            remark_on_line(&inquiry, instances->pdata[i], pasted->line);
    }
    mention_for_functions(&inquiry);
    if (desk->spots && function_is_project(first) && is_in_full)
        explain_quiet(&inquiry, first);
    inquiry.out->untold += desk->spots && !is_in_full;
    return inquiry_finish(&inquiry);
}

static Explanation *explain_lock(const Desk *desk, const ChosenLock *lock, bool is_in_full)
{
    Inquiry inquiry = inquiry_new(desk, EXPLAINED_LOCK, note_of_lock(desk->engine, lock), &(GPtrArray){0});
    g_ptr_array_extend_and_steal(inquiry.relied_on, remark_on_lock(&inquiry, lock));
    mention_for_lock(&inquiry, lock);
    if (desk->spots && is_in_full) {
        for (guint i = 0; i < inquiry.relied_on->len; i++)
            explain_held_site(&inquiry, inquiry.relied_on->pdata[i]);
        inquiry_no_path(&inquiry, NULL, NULL,
                        g_strdup("nothing that is called under it exits, or takes it again"));
        explain_unseen(&inquiry);
    }
    inquiry.out->untold += desk->spots && !is_in_full;
    return inquiry_finish(&inquiry);
}

/* GPtrArray * of Function *: the copies and instances of one place, and the overloads of one outside name. */
static GPtrArray *group_functions(const GPtrArray *functions)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_place = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < functions->len; i++) {
        Function *function = functions->pdata[i];
        char *key = function->kind == FUNCTION_BODY ? cause_at(function, NULL, "")
                                                    : g_strdup(function->sym->symbol.name);
        GPtrArray *group = g_hash_table_lookup(by_place, key);
        if (!group)
            g_ptr_array_add(groups, group = g_ptr_array_new());
        g_hash_table_insert(by_place, key, group);
        g_ptr_array_add(group, function);
    }
    return groups;
}

void answer_why(Subjects *subjects, const GArray *candidates, bool with_reasons, Results *results)
{
    Engine *engine = subjects->engine;
    GPtrArray *answers = results->explanations;
    g_autoptr(GPtrArray) groups = group_functions(subjects->functions);
    for (guint i = 0; i < subjects->functions->len; i++)
        engine_summary(engine, subjects->functions->pdata[i], G_MAXUINT32);
    Desk desk = desk_new(subjects, candidates, results);
    desk.spots = with_reasons ? blind_spots_round(engine, subjects->functions) : NULL;
    for (guint i = 0; i < groups->len; i++) {
        const GPtrArray *group = groups->pdata[i];
        g_ptr_array_add(answers, ((const Function *)group->pdata[0])->kind == FUNCTION_BODY
                                     ? explain_body(&desk, subjects->pasted, group, i < MAX_EXPLAINED)
                                     : explain_bodiless(&desk, group));
    }
    for (guint i = 0; i < subjects->locks->len; i++)
        g_ptr_array_add(answers, explain_lock(&desk, subjects->locks->pdata[i], i < MAX_EXPLAINED));
    if (subjects->modelled)
        g_ptr_array_add(answers, explain_modelled(engine->codebase, subjects->modelled));
    desk_clear(&desk);
}
