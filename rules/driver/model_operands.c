#include "rules/driver/model_operands.h"

#include "db/base/spelling.h"
#include "rules/engine/program/named.h"
#include "rules/models/row.h"

/* The most that the functions of one name offer. One overload that has an argument is enough. */
typedef struct {
    guint arguments;
    bool has_this;
} Arity;

typedef enum { NAMES_OPERAND, NAMES_FIELD, NAMES_MEMBER } Naming; /* a member's name is not qualified */

typedef struct {
    Operand operand;
    Naming naming;
    bool is_found;
    bool is_made_up; /* the models take and release it, so it may be a lock that no source mentions */
    Suggestion near;
} Use;

struct Operands {
    GArray *uses;   /* Use */
    GTree *arities; /* a function's name to its Arity */
    bool is_applied;
};

static bool is_same_operand(Operand a, Operand b)
{
    return a.kind == b.kind && a.parameter == b.parameter && g_strcmp0(a.name, b.name) == 0;
}

static void add_use(Operands *operands, Operand operand, Naming naming)
{
    for (guint i = 0; i < operands->uses->len; i++)
        if (is_same_operand(g_array_index(operands->uses, Use, i).operand, operand))
            return;
    if (operand.kind != OPERAND_NONE && operand.kind != OPERAND_RESULT)
        g_array_append_vals(operands->uses, &(Use){.operand = operand, .naming = naming}, 1);
}

static void add_action(Operands *operands, const Action *action)
{
    add_use(operands, action->a, NAMES_OPERAND);
    add_use(operands, action->b, NAMES_OPERAND);
    add_use(operands, action->c, NAMES_OPERAND);
    if (action->replaced_by)
        add_use(operands, (Operand){.kind = OPERAND_NAMED, .name = action->replaced_by, .node = action->node},
                NAMES_FIELD);
    if (action->kind == ACTION_CALL_FIELD)
        add_use(operands, (Operand){.kind = OPERAND_NAMED, .name = action->names[0], .node = action->node},
                NAMES_MEMBER);
}

/* Two kinds of action, such as `locks` and `unlocks`, that agree on a name mean one thing by it. */
static void compare_with(Use *use, const Model *model, const Action **first)
{
    for (guint i = 0; i < model->action_count; i++) {
        const Action *action = &model->actions[i];
        if (action->a.kind != OPERAND_NAMED)
            continue;
        if (!is_same_operand(action->a, use->operand))
            suggestion_offer(&use->near, use->operand.name, action->a.name, action->a.name);
        else if (!*first)
            *first = action;
        else
            use->is_made_up |= action->kind != (*first)->kind;
    }
}

/* A lock that several rows name is a deliberate name, whatever other rows call theirs. */
static void compare_with_rows(Use *use, const GPtrArray *rows)
{
    const Action *first = NULL;
    for (guint i = 0; i < rows->len; i++)
        compare_with(use, &((const Row *)rows->pdata[i])->model, &first);
    use->is_made_up |= first && first->kind == ACTION_ONCE;
    if (use->is_made_up)
        g_clear_pointer(&use->near.text, g_free);
}

static void use_clear(void *use)
{
    g_free(((Use *)use)->near.text);
}

static int compare_names(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data)
{
    return strcmp(a, b);
}

Operands *operands_new(const Model *model, const GPtrArray *rows)
{
    Operands *operands = g_new0(Operands, 1);
    operands->uses = g_array_new(FALSE, FALSE, sizeof(Use));
    g_array_set_clear_func(operands->uses, use_clear);
    operands->arities = g_tree_new_full(compare_names, NULL, g_free, g_free);
    for (guint i = 0; i < model->action_count; i++)
        add_action(operands, &model->actions[i]);
    for (guint i = 0; i < model->case_count; i++)
        add_use(operands, model->cases[i].tested, NAMES_OPERAND);
    for (guint i = 0; i < operands->uses->len; i++)
        if (g_array_index(operands->uses, Use, i).operand.kind == OPERAND_NAMED)
            compare_with_rows(&g_array_index(operands->uses, Use, i), rows);
    return operands;
}

void operands_free(Operands *operands)
{
    g_array_unref(operands->uses);
    g_tree_unref(operands->arities);
    g_free(operands);
}

GHashTable *arguments_passed(const Codebase *codebase)
{
    GHashTable *passed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < codebase->body_count; i++) {
        const Function *function = codebase->functions->pdata[i];
        for (guint site = 0; site < function_site_count(function); site++) {
            const Function *callee = function->callees[site];
            if (!callee || !callee->sym || !(callee->model || callee->throw_model))
                continue;
            guint count = function_site(function, site)->argument_count;
            count -= count && function_has(callee, SYMBOL_METHOD);
            count = MAX(count, GPOINTER_TO_UINT(g_hash_table_lookup(passed, callee->sym)));
            g_hash_table_insert(passed, callee->sym, GUINT_TO_POINTER(count));
        }
    }
    return passed;
}

static guint count_parameters(const char *signature)
{
    guint count = *signature != '\0';
    for (; *signature; signature++)
        count += *signature == ',';
    return count;
}

/* Calls tell what a declaration does not: of a pointer, of `...`, and of a C function with no prototype. */
static void note_arity(Operands *operands, const Sym *sym, GHashTable *passed)
{
    const Symbol *symbol = &sym->symbol;
    if (symbol->kind != SYMBOL_FUNCTION && !g_hash_table_contains(passed, sym))
        return;
    Arity *arity = g_tree_lookup(operands->arities, symbol->name);
    if (!arity)
        g_tree_insert(operands->arities, g_strdup(symbol->name), arity = g_new0(Arity, 1));
    guint count =
        MAX(count_parameters(symbol->signature), GPOINTER_TO_UINT(g_hash_table_lookup(passed, sym)));
    arity->arguments = MAX(arity->arguments, count);
    arity->has_this |= (symbol->flags & SYMBOL_METHOD) || count;
}

static bool is_there(Codebase *codebase, const Sym *function, const Use *use)
{
    if (use->naming == NAMES_FIELD)
        return named_field(codebase, use->operand.name);
    if (use->naming == NAMES_MEMBER)
        return named_alike(codebase, use->operand.name);
    SymbolKind kind = named_lock(codebase, function->owner, use->operand.name)->symbol.kind;
    return kind == SYMBOL_VARIABLE || kind == SYMBOL_FIELD;
}

void operands_see(Operands *operands, Codebase *codebase, const Sym *sym, GHashTable *passed)
{
    operands->is_applied = true;
    note_arity(operands, sym, passed);
    for (guint i = 0; i < operands->uses->len; i++) {
        Use *use = &g_array_index(operands->uses, Use, i);
        use->is_found = use->is_found || (use->operand.kind == OPERAND_NAMED && is_there(codebase, sym, use));
    }
}

static void seek_near_name(Use *use, const Codebase *codebase)
{
    bool is_qualified = strstr(use->operand.name, "::");
    for (guint i = 0; i < codebase->sym_list->len; i++) {
        const Sym *sym = codebase->sym_list->pdata[i];
        bool is_storage = sym->symbol.kind == SYMBOL_VARIABLE || sym->symbol.kind == SYMBOL_FIELD;
        if (is_storage && !(use->is_made_up && (sym->symbol.flags & SYMBOL_SYSTEM)))
            suggestion_offer(&use->near, use->operand.name,
                             is_qualified ? sym->symbol.name : sym_short_name(sym), sym->symbol.name);
    }
}

void operands_seek_near_names(Operands *operands, const Codebase *codebase)
{
    for (guint i = 0; i < operands->uses->len; i++) {
        Use *use = &g_array_index(operands->uses, Use, i);
        if (use->operand.kind == OPERAND_NAMED && !use->is_found)
            seek_near_name(use, codebase);
    }
}

/* Of the first function that lacks the argument, or NULL. */
static char *describe_argument(const Operands *operands, Operand operand)
{
    for (GTreeNode *node = g_tree_node_first(operands->arities); node; node = g_tree_node_next(node)) {
        const char *name = g_tree_node_key(node);
        const Arity *arity = g_tree_node_value(node);
        if (operand.kind == OPERAND_THIS && !arity->has_this)
            return g_strdup_printf("`this`, but '%s' is called on no object", name);
        if (operand.kind == OPERAND_PARAMETER && operand.parameter > arity->arguments)
            return g_strdup_printf("argument %u, but '%s' takes %u", operand.parameter, name,
                                   arity->arguments);
    }
    return NULL;
}

static char *describe_name(const Use *use, const char *excuse)
{
    if (use->is_found || (use->is_made_up && !use->near.text))
        return NULL;
    g_autofree char *near = suggestion_words(&use->near);
    const char *wanted =
        use->naming == NAMES_OPERAND ? "global, nor member of the function's class," : "field";
    return g_strdup_printf("'%s', but the code uses no %s of that name%s%s", use->operand.name, wanted, near,
                           excuse);
}

void operands_warn(const Operands *operands, const char *file, const char *match, const char *excuse,
                   GPtrArray *warnings)
{
    for (guint i = 0; operands->is_applied && i < operands->uses->len; i++) {
        const Use *use = &g_array_index(operands->uses, Use, i);
        const Node *node = use->operand.node;
        g_autofree char *fault = use->operand.kind == OPERAND_NAMED
                                     ? describe_name(use, excuse)
                                     : describe_argument(operands, use->operand);
        if (fault)
            g_ptr_array_add(warnings, g_strdup_printf("%s:%u:%u: the model '%s' names %s", file, node->line,
                                                      node->column, match, fault));
    }
}
