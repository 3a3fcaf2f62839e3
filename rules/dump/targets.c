/* What the call graph says each call can reach, and why. */
#include "rules/dump/page.h"
#include "rules/engine/graph/classes.h"
#include "rules/engine/graph/flow.h"
#include "rules/engine/graph/graph.h"

/* How a call comes by its targets. With neither part, it names them. */
typedef struct {
    guint32 pointer;    /* the value that holds them, or 0 */
    const Op *dispatch; /* a virtual call, or NULL */
} Source;

static void add_actions(GString *list, const Model *model)
{
    for (guint i = 0; model && i < model->action_count; i++)
        page_add(list, action_name(model->actions[i].kind));
}

const char *spell_model(Page *page, const Function *function)
{
    const Model *model = function->model;
    if (!model && !function->throw_model)
        return "";
    GString *actions = page_list(page);
    add_actions(actions, function->throw_model);
    add_actions(actions, model);
    if (model && model->follow_body)
        page_add(actions, "follow_body");
    return page_text(page, "%s%s", actions->len ? actions->str : "no action",
                     function->is_inferred ? " (inferred)" : "");
}

static const char *spell_flow_place(Page *page, const FlowPlace *place)
{
    if (place->sym)
        return place->sym->symbol.name;
    const char *local =
        place->local == FLOW_RESULT ? "the result" : spell_local(page, place->function, place->local);
    return page_text(page, "%s of %s", local, spell_function(page, place->function));
}

static const char *spell_namers(Page *page, const Function *target)
{
    const Codebase *codebase = page->engine->codebase;
    GString *namers = page_list(page);
    for (guint i = 0; i < codebase->body_count; i++) {
        const Function *namer = codebase->functions->pdata[i];
        if (list_contains(namer->named, target))
            page_add(namers, spell_function(page, namer));
    }
    return namers->str;
}

static void dump_route(Page *page, guint depth, guint32 pointer, const Function *target)
{
    g_autoptr(GArray) route = flow_route(page->engine->codebase, page->function, pointer, target);
    if (!route)
        return;
    GString *places = page_list(page);
    for (guint i = 0; i < route->len; i++)
        page_add(places, spell_flow_place(page, &g_array_index(route, FlowPlace, i)));
    page_item(page, depth, "named in", spell_namers(page, target));
    page_item(page, depth, "flows through", places->str);
}

/* Adds the constructed classes at or below `type` on which the method means the target. */
static void find_classes(Page *page, Sym *method, Sym *type, const Function *target, GPtrArray *seen,
                         GString *classes)
{
    if (g_ptr_array_find(seen, type, NULL))
        return;
    g_ptr_array_add(seen, type);
    if (type->is_constructed && class_overrider(page->engine->codebase, method, type) == target)
        page_add(classes, type->symbol.name);
    FOR_EACH (Sym, derived, type->derived)
        find_classes(page, method, derived, target, seen, classes);
}

static void dump_classes(Page *page, guint depth, const Op *op, const Function *target)
{
    Sym *method = page->function->syms[page->function->body.values[op->value].symbol];
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    GString *classes = page_list(page);
    find_classes(page, method, page->function->syms[op->symbol], target, seen, classes);
    page_item(page, depth, "for the constructed classes", classes->str);
}

static void dump_imports(Page *page, guint depth, const Function *target)
{
    const ImportedExit *imported = imports_find(page->engine->codebase->imports, target->sym->symbol.key);
    if (imported)
        page_line(page, depth, "may exit: %s imports %s", imported->importer, imported->fatal);
}

static void dump_target(Page *page, guint depth, Source source, const Function *target)
{
    const char *name = spell_function(page, target);
    if (target->kind == FUNCTION_BODY)
        page_line(page, depth, "%s  %s", name, spell_place(page, target, NULL));
    else if (target->kind == FUNCTION_OUTSIDE)
        page_line(page, depth, "%s  no body", name);
    else
        page_line(page, depth, "%s%s", target->target_count == 1 ? "a functor" : name,
                  function_is_wide(target) ? "  [wide: most of what they do is left out]" : "");
    page_item(page, depth + 1, "model", spell_model(page, target));
    if (target->kind == FUNCTION_OUTSIDE && !target->model)
        dump_imports(page, depth + 1, target);
    if (source.pointer)
        dump_route(page, depth + 1, source.pointer, target);
    if (source.dispatch)
        dump_classes(page, depth + 1, source.dispatch, target);
    for (guint i = 0; i < target->target_count; i++)
        dump_target(page, depth + 1, source, target->targets[i]);
}

static const char *spell_source(Page *page, Source source)
{
    if (source.dispatch)
        return page_text(page, "virtual, on class %s",
                         page->function->syms[source.dispatch->symbol]->symbol.name);
    return source.pointer ? page_text(page, "through %s", spell_value(page, source.pointer)) : "by name";
}

static void dump_unknown(Page *page, guint depth, guint32 pointer)
{
    if (pointer && !flow_is_complete(page->engine->codebase, page->function, pointer))
        page_line(page, depth, "or a function that is not known");
}

/* The routine of a once, a callback, or a shared object's destructor. */
static void dump_indirect(Page *page, guint site)
{
    const Function *callee = graph_indirect_callee(page->engine->codebase, page->function, site);
    Source source = {.pointer = graph_callback_value(page->function, site)};
    if (!callee && !source.pointer)
        return;
    page_line(page, 3, "and its model calls %s",
              source.pointer ? spell_value(page, source.pointer) : "the object's destructor");
    if (callee)
        dump_target(page, 4, source, callee);
    else
        page_line(page, 4, "no known target");
    dump_unknown(page, 4, source.pointer);
}

static void dump_call(Page *page, guint site, const Op *op)
{
    const Function *function = page->function;
    bool is_named = function->body.values[op->value].kind == VALUE_FUNCTION;
    Source source = {is_named ? 0 : op->value, is_named && (op->flags & OP_VIRTUAL) ? op : NULL};
    page_line(page, 2, "site %u  %s  %s", site, spell_place(page, function, op),
              op->value ? spell_source(page, source) : "through an unknown value");
    if (function->callees[site])
        dump_target(page, 3, source, function->callees[site]);
    else
        page_line(page, 3, "no known target");
    dump_unknown(page, 3, source.pointer);
    if (graph_is_given_code(function, op->value, function->callees[site]))
        page_line(page, 3, "followed only where a caller has just set the field");
    dump_indirect(page, site);
}

void dump_targets(Page *page)
{
    page_line(page, 1, "calls");
    for (guint site = 0; site < function_site_count(page->function); site++)
        if (function_site(page->function, site)->kind == OP_CALL)
            dump_call(page, site, function_site(page->function, site));
}
