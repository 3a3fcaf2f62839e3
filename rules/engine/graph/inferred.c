/* Models for locks whose workings are out of sight. */
#include "rules/engine/graph/graph.h"

#include <string.h>

/* The verbs of Symbol.attributes, and the methods that the standard's guards call. */
static const struct {
    const char *attribute, *method;
    Action action;
} verbs[] = {
    {"acquire", "lock", {.kind = ACTION_LOCK}},
    {"acquire_shared", "lock_shared", {.kind = ACTION_LOCK, .shared = true}},
    {"try_acquire", "try_lock", {.kind = ACTION_LOCK, .attempt = ATTEMPT_NONZERO}},
    {"try_acquire_zero", "", {.kind = ACTION_LOCK, .attempt = ATTEMPT_ZERO}},
    {"", "try_lock_for", {.kind = ACTION_LOCK, .attempt = ATTEMPT_NONZERO}},
    {"", "try_lock_until", {.kind = ACTION_LOCK, .attempt = ATTEMPT_NONZERO}},
    {"", "try_lock_shared", {.kind = ACTION_LOCK, .shared = true, .attempt = ATTEMPT_NONZERO}},
    {"release", "unlock", {.kind = ACTION_UNLOCK}},
    {"", "unlock_shared", {.kind = ACTION_UNLOCK}},
};

static Operand parse_operand(Codebase *codebase, const char *text)
{
    if (strcmp(text, "this") == 0)
        return (Operand){.kind = OPERAND_THIS};
    if (g_ascii_isdigit(*text))
        return (Operand){.kind = OPERAND_PARAMETER, .parameter = (guint)g_ascii_strtoull(text, NULL, 10)};
    return (Operand){.kind = OPERAND_NAMED, .name = arena_string(codebase->arena, text)};
}

/* A scoped lock's constructor names its mutex, and its destructor names nothing. */
static void add_attribute(Codebase *codebase, const Function *function, const char *line, GArray *actions)
{
    g_auto(GStrv) words = g_strsplit(line, " ", 2);
    for (gsize i = 0; words[0] && words[1] && i < G_N_ELEMENTS(verbs); i++) {
        if (strcmp(words[0], verbs[i].attribute) != 0)
            continue;
        Action action = verbs[i].action;
        action.a = parse_operand(codebase, words[1]);
        if (function_has(function, SYMBOL_DESTRUCTOR) && action.a.kind == OPERAND_THIS)
            action.kind = ACTION_UNGUARD_ALL;
        g_array_append_val(actions, action);
        action.kind = ACTION_GUARD_ALL;
        if (function_has(function, SYMBOL_CONSTRUCTOR))
            g_array_append_val(actions, action);
    }
}

const Model *infer_lock_model(Codebase *codebase, const Function *function)
{
    g_autoptr(GArray) actions = g_array_new(FALSE, FALSE, sizeof(Action));
    g_auto(GStrv) lines = g_strsplit(function->sym->symbol.attributes, "\n", -1);
    for (guint i = 0; lines[i]; i++)
        add_attribute(codebase, function, lines[i], actions);
    for (gsize i = 0; !actions->len && i < G_N_ELEMENTS(verbs); i++) {
        Action action = verbs[i].action;
        action.a.kind = OPERAND_THIS;
        if (strcmp(sym_short_name(function->sym), verbs[i].method) == 0)
            g_array_append_val(actions, action);
    }
    Model model = {.actions = arena_copy(codebase->arena, actions->data, actions->len * sizeof(Action)),
                   .action_count = actions->len};
    return actions->len ? arena_copy(codebase->arena, &model, sizeof model) : NULL;
}
