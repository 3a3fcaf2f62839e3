#include "rules/engine/program/shim.h"

enum { MAX_HELPERS = 3 }; /* how many calls deep a shim may hand a call on */

static const ActionKind lock_actions[] = {ACTION_LOCK,   ACTION_UNLOCK, ACTION_ONCE, ACTION_RECURSIVE,
                                          ACTION_RETAKE, ACTION_WAIT,   ACTION_WAKE};
static const ActionKind process_actions[] = {ACTION_EXIT,   ACTION_REGISTER, ACTION_THREAD,    ACTION_JOIN,
                                             ACTION_DETACH, ACTION_FORK,     ACTION_FORK_HOOK, ACTION_SIGNAL};

static bool has_any(const Model *model, const ActionKind *kinds, gsize count)
{
    for (gsize i = 0; i < count; i++)
        if (model_action(model, kinds[i]))
            return true;
    return false;
}

static bool is_about_locks(const Model *model)
{
    return has_any(model, lock_actions, G_N_ELEMENTS(lock_actions));
}

/* A project may well have an error() or a signal() of its own that has nothing to do with the system's. */
bool shim_is_possible(Codebase *codebase, Sym *sym)
{
    if (!sym->definitions || !function_has(sym->definitions, SYMBOL_C_LINKAGE) ||
        !function_is_project(sym->definitions))
        return false;
    const Model *model = sym_model(codebase, sym);
    return model && model->is_builtin &&
           (is_about_locks(model) ||
            (sym->is_of_system && has_any(model, process_actions, G_N_ELEMENTS(process_actions))));
}

/* Through a pointer, as dlsym gives one, or by another name, such as __real_NAME. */
static bool hands_on(const Function *function, const char *name, guint depth)
{
    for (guint site = 0; site < function_site_count(function); site++) {
        const Op *op = function_site(function, site);
        if (op->kind != OP_CALL)
            continue;
        const Value *value = &function->body.values[op->value];
        if (value->kind != VALUE_FUNCTION)
            return true;
        const Sym *callee = function->syms[value->symbol];
        if (callee->definitions ? depth < MAX_HELPERS && hands_on(callee->definitions, name, depth + 1)
                                : g_str_has_suffix(callee->symbol.name, name))
            return true;
    }
    return false;
}

bool shim_yields(Codebase *codebase, const Function *definition, bool is_linked)
{
    Sym *sym = definition->sym;
    return (!is_linked && sym->is_of_system && is_about_locks(sym_model(codebase, sym))) ||
           hands_on(definition, sym->symbol.name, 0);
}
