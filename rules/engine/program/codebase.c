#include "rules/engine/program/codebase.h"

#include <string.h>

enum { WIDE_CHOICE = 12, VAST_CHOICE = 32 };

void list_push(Codebase *codebase, List **list, void *item)
{
    List *first = ARENA_NEW(codebase->arena, List, 1);
    *first = (List){item, *list};
    *list = first;
}

bool list_contains(const List *list, const void *item)
{
    while (list && list->item != item)
        list = list->next;
    return list;
}

Sym *codebase_sym(Codebase *codebase, Key key)
{
    void **slot = key_map_slot(&codebase->syms, key);
    if (!*slot) {
        Sym *sym = *slot = arena_alloc_aligned(codebase->nodes, sizeof(Sym), CACHE_LINE);
        sym->symbol = (Symbol){.key = key, .name = "", .signature = "", .overload = "", .attributes = ""};
    }
    return *slot;
}

Sym *sym_link(Codebase *codebase, const Sym *sym, LinkKind kind)
{
    for (guint i = 0; sym && i < sym->symbol.link_count; i++)
        if (sym->symbol.links[i].kind == kind)
            return codebase_sym(codebase, sym->symbol.links[i].key);
    return NULL;
}

Sym *sym_initialiser(Codebase *codebase, const Sym *variable)
{
    return codebase_sym(codebase, key_of(variable->symbol.key, "initialiser"));
}

static const Model *find_model(Codebase *codebase, const Sym *sym)
{
    return models_find(codebase->models, sym->symbol.name, sym->symbol.signature);
}

const Model *sym_model(Codebase *codebase, Sym *sym)
{
    static const Model none = {0};
    if (!sym->model) {
        const Model *found = find_model(codebase, sym);
        sym->model = found ? found : &none;
    }
    return sym->model == &none ? NULL : sym->model;
}

const char *sym_short_name(const Sym *sym)
{
    const char *separator = g_strrstr(sym->symbol.name, "::");
    return separator ? separator + 2 : sym->symbol.name;
}

static void add_models(Codebase *codebase, Function *function)
{
    const Model *model = sym_model(codebase, function->sym);
    const Symbol *symbol = &function->sym->symbol;
    if (model && function_is_project(function) && (model->is_builtin || model->with_body))
        model = model->with_body;
    function->model = model && !model_is_about_blocking(model) ? model : NULL;
    function->throw_model = models_find_throwing(codebase->models, symbol->name, symbol->signature);
}

bool function_never_throws(const Function *function)
{
    const Model *model = function_throw_model(function);
    return model && (model->is_about_throwing || model->rest) && model_action(model, ACTION_NEVER_THROW);
}

Function *codebase_add_function(Codebase *codebase, FunctionKind kind, Sym *sym)
{
    Function *function = arena_alloc_aligned(codebase->nodes, sizeof(Function), CACHE_LINE);
    function->kind = kind;
    function->sym = sym;
    function->flags = sym ? sym->symbol.flags : 0;
    function->index = codebase->functions->len;
    function->id = hash_mix(kind, sym ? sym->symbol.key : function->index);
    function->is_main = kind == FUNCTION_BODY && strcmp(sym->symbol.name, "main") == 0;
    function->has_attributes = sym && *sym->symbol.attributes;
    if (sym)
        add_models(codebase, function);
    g_ptr_array_add(codebase->functions, function);
    return function;
}

Function *codebase_outside(Codebase *codebase, Sym *sym)
{
    if (!sym->stand_in)
        sym->stand_in = codebase_add_function(codebase, FUNCTION_OUTSIDE, sym);
    return sym->stand_in;
}

/* Functions with no body are made when they are first asked for, so their indices say nothing. */
static int compare_targets(gconstpointer left, gconstpointer right)
{
    const Function *a = *(Function *const *)left;
    const Function *b = *(Function *const *)right;
    if (a->kind == FUNCTION_BODY || b->kind == FUNCTION_BODY)
        return (a->index > b->index) - (a->index < b->index);
    return (a->id > b->id) - (a->id < b->id);
}

Function *codebase_choice(Codebase *codebase, ChoiceKind kind, GPtrArray *targets)
{
    g_ptr_array_sort(targets, compare_targets);
    guint count = 0;
    for (guint i = 0; i < targets->len; i++)
        if (!count || targets->pdata[i] != targets->pdata[count - 1])
            targets->pdata[count++] = targets->pdata[i];
    if (count == 0 || (count == 1 && kind != CHOICE_FUNCTOR))
        return count ? targets->pdata[0] : NULL;
    Function probe = {.choice = kind, .targets = (Function **)targets->pdata, .target_count = count};
    Function *choice = g_hash_table_lookup(codebase->choices, &probe);
    if (!choice) {
        choice = codebase_add_function(codebase, FUNCTION_CHOICE, NULL);
        choice->choice = kind;
        choice->targets = arena_copy(codebase->arena, targets->pdata, count * sizeof(Function *));
        choice->target_count = count;
        choice->id = kind + 1;
        for (guint i = 0; i < count; i++)
            choice->id = hash_mix(choice->id, choice->targets[i]->id);
        g_hash_table_add(codebase->choices, choice);
    }
    return choice;
}

static bool is_visible(const Function *function)
{
    return function_is_project(function) && function_has(function, SYMBOL_EXTERNAL) &&
           !function_has(function, SYMBOL_HIDDEN | SYMBOL_INLINE | SYMBOL_PRIVATE);
}

bool function_is_exported(const Function *function)
{
    return is_visible(function) && function_is_library(function);
}

bool function_is_entry(const Function *function)
{
    return function_is_exported(function) || (is_visible(function) && !function->callers && !function->roles);
}

bool function_is_standard(const Function *function)
{
    return function_has(function, SYMBOL_SYSTEM) && (g_str_has_prefix(function->sym->symbol.name, "std::") ||
                                                     g_str_has_prefix(function->sym->symbol.name, "__"));
}

bool function_can_be(const Function *any, const Function *target)
{
    for (guint i = 0; any && i < any->target_count; i++)
        if (function_can_be(any->targets[i], target))
            return true;
    return any == target;
}

bool function_is_wide(const Function *function)
{
    return function->kind == FUNCTION_CHOICE && function->choice != CHOICE_LINKER &&
           function->target_count > WIDE_CHOICE;
}

guint32 function_passes(const Function *function, guint32 traits)
{
    if (!function_is_wide(function))
        return traits;
    bool is_interface = function->choice == CHOICE_VIRTUAL && function->target_count <= VAST_CHOICE;
    return (traits & TRAIT_SURE_EXITS ? TRAIT_EXITS : 0) | (is_interface ? traits & TRAIT_THROWS : 0) |
           (traits & TRAIT_LOCKS ? TRAIT_DISPATCHES : 0);
}

guint32 function_op_number(const Function *function, const Op *op)
{
    if (!op)
        return 0;
    const Body *body = &function->body;
    gsize index = (GPOINTER_TO_SIZE(op) - GPOINTER_TO_SIZE(body->ops)) / sizeof(Op);
    if (index < body->op_count)
        return (guint32)index + 1;
    return body->op_count +
           (guint32)((GPOINTER_TO_SIZE(op) - GPOINTER_TO_SIZE(body->scopes)) / sizeof(Scope));
}

guint operand_index(const Function *callee, Operand operand)
{
    if (operand.kind == OPERAND_PARAMETER)
        return operand.parameter - !function_has(callee, SYMBOL_METHOD);
    return operand.kind == OPERAND_THIS ? 0 : G_MAXUINT;
}

bool function_mentions(const Function *function, const Sym *sym)
{
    for (guint i = 0; i < function->body.key_count; i++)
        if (function->syms[i] == sym)
            return true;
    return false;
}

guint value_parameter(const Function *function, guint32 value)
{
    const Value *loaded = &function->body.values[value];
    const Value *local = &function->body.values[loaded->left];
    bool is_parameter = loaded->kind == VALUE_LOAD && local->kind == VALUE_LOCAL &&
                        local->number < function->body.parameter_count;
    return is_parameter ? (guint)local->number : NO_PARAMETER;
}

bool op_is_given(const Function *function, const Op *op, const Sym *sym)
{
    for (guint i = 0; i < op->argument_count; i++)
        if (value_sym(function, op_argument(function, op, i)) == sym)
            return true;
    return false;
}

Sym *value_sym(const Function *function, guint32 value)
{
    const Value *at = &function->body.values[value];
    while (at->kind == VALUE_LOAD || at->kind == VALUE_ELEMENT || at->kind == VALUE_TYPED)
        at = &function->body.values[at->left];
    return at->kind == VALUE_FIELD || at->kind == VALUE_GLOBAL ? function->syms[at->symbol] : NULL;
}
