/* What is believed of a function that has no body, or whose body a model stands in for. */
#include "rules/answers/inquiry.h"

static const char *exit_words(const Action *action)
{
    if (action->ending == ENDING_ABRUPT)
        return "ends the process, and runs no exit handlers";
    if (action->ending == ENDING_QUICK_EXIT)
        return "ends the process, and runs the at_quick_exit handlers";
    return action->always ? "ends the process, and runs all that `exitlint handlers` lists"
                          : "can call exit()";
}

/* An action that has no words here is given by its key. */
static char *action_words(const Action *action)
{
    static const char *const words[] = {
        [ACTION_UNLOCK] = "releases a lock",        [ACTION_ONCE] = "runs a routine once, under a lock",
        [ACTION_NEVER_THROW] = "never throws",      [ACTION_REGISTER] = "registers an exit handler",
        [ACTION_THREAD] = "starts a thread",        [ACTION_JOIN] = "waits for a thread to end",
        [ACTION_WAIT] = "waits for another thread", [ACTION_FORK] = "forks",
        [ACTION_LOOKUP] = "can return null"};
    if (action->kind == ACTION_THROW)
        return g_strdup_printf("%s %s", action->always ? "throws" : "can throw", action->names[0]);
    if (action->kind == ACTION_EXIT)
        return g_strdup(exit_words(action));
    if (action->kind == ACTION_LOCK)
        return g_strdup(action->attempt ? "tries to take a lock" : "takes a lock");
    bool has_words = action->kind < G_N_ELEMENTS(words) && words[action->kind];
    return has_words ? g_strdup(words[action->kind]) : g_strdup_printf("has `%s`", action_name(action->kind));
}

static void remark_on_model(Explanation *explanation, const Model *model)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < model->action_count; i++) {
        g_autofree char *words = action_words(&model->actions[i]);
        if (!g_ptr_array_find_with_equal_func(parts, words, g_str_equal, NULL))
            g_ptr_array_add(parts, g_steal_pointer(&words));
    }
    g_ptr_array_add(parts, NULL);
    g_autofree char *list = g_strjoinv("; ", (char **)parts->pdata);
    char *text = g_strdup_printf("%s%s%s (%s)", *list ? list : "is harmless", model->because ? " " : "",
                                 model->because ? model->because : "",
                                 model->is_users ? "from the configuration" : "built in");
    explanation_add_remark(explanation, (Remark){REMARK_MODEL, .text = text});
}

void remark_on_models(Inquiry *inquiry, Function *function)
{
    bool is_outside = function->kind == FUNCTION_OUTSIDE;
    const Model *model =
        is_outside ? sym_model(inquiry->desk->engine->codebase, function->sym) : function->model;
    if (model)
        remark_on_model(inquiry->out, model);
    if (function->throw_model)
        remark_on_model(inquiry->out, function->throw_model);
}

static Finding *note_of_outside(const char *name, guint32 traits, bool has_model, bool is_called)
{
    Finding *note = finding_new("why", LEVEL_NOTE);
    note->function = g_strdup(name);
    finding_say(note, NULL, "%s is outside the analysed code%s%s%s%s", name,
                traits & TRAIT_EXITS ? "; it can exit" : "", traits & TRAIT_THROWS ? "; it can throw" : "",
                has_model || traits ? "" : "; it has no model, so it is taken to return",
                is_called ? "" : "; the project does not call it itself");
    return note;
}

void explain_outside(Inquiry *inquiry, const GPtrArray *overloads)
{
    guint32 traits = 0;
    for (guint i = 0; i < overloads->len; i++) {
        remark_on_models(inquiry, overloads->pdata[i]);
        remark_on_callers(inquiry, overloads->pdata[i]);
        traits |= ((const Function *)overloads->pdata[i])->traits & (TRAIT_EXITS | TRAIT_THROWS);
    }
    bool has[REMARK_KIND_COUNT] = {0};
    for (guint i = 0; i < inquiry->out->remarks->len; i++)
        has[((const Remark *)inquiry->out->remarks->pdata[i])->kind] = true;
    const char *name = ((const Function *)overloads->pdata[0])->sym->symbol.name;
    inquiry->out->note = note_of_outside(name, traits, has[REMARK_MODEL], has[REMARK_CALLER]);
}

Explanation *explain_modelled(Codebase *codebase, const char *name)
{
    const Model *model = models_find(codebase->models, name, NULL);
    const Action *exit = model_action(model, ACTION_EXIT);
    guint32 traits = exit && exit->ending != ENDING_ABRUPT ? TRAIT_EXITS : 0;
    Explanation *explanation = explanation_new(EXPLAINED_OUTSIDE, note_of_outside(name, traits, true, false));
    remark_on_model(explanation, model);
    return explanation;
}
