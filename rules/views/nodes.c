/* The ids of functions, and the texts of rows. */
#include "rules/engine/query/lock_identity.h"
#include "rules/views/drawing.h"

static GraphNode node_of(const Function *function)
{
    const Symbol *symbol = &function->sym->symbol;
    GraphNode node = {.name = symbol->name, .signature = *symbol->overload ? symbol->overload : NULL};
    node.origin = function_is_project(function)     ? "project"
                  : function->kind == FUNCTION_BODY ? "system"
                                                    : "outside";
    if (function->kind == FUNCTION_BODY) {
        node.file = function_file(function, function->body.place.file);
        node.line = function->body.place.line;
        node.last_line = function->body.last_line;
    }
    return node;
}

guint32 drawing_id(Drawing *drawing, const Function *function)
{
    if (function->index >= drawing->ids->len)
        g_array_set_size(drawing->ids, drawing->codebase->functions->len);
    guint32 *id = &g_array_index(drawing->ids, guint32, function->index);
    if (!*id)
        *id = graph_add_node(drawing->graph, function->sym->symbol.key, node_of(function));
    return *id;
}

const char *drawing_text(Drawing *drawing, const char *text)
{
    const char *known = g_hash_table_lookup(drawing->texts, text);
    if (!known)
        g_hash_table_add(drawing->texts, (void *)(known = graph_text(drawing->graph, text)));
    return known;
}

const char *drawing_sym_name(Drawing *drawing, const Sym *sym)
{
    void **name = key_map_slot(&drawing->names, GPOINTER_TO_SIZE(sym));
    return *name ? *name : (*name = (void *)drawing_text(drawing, sym->symbol.name));
}

const char *drawing_lock_name(Drawing *drawing, const Term *lock)
{
    void **known = key_map_slot(&drawing->names, GPOINTER_TO_SIZE(lock));
    if (!*known) {
        g_autofree char *name = lock_name(lock);
        *known = (void *)drawing_text(drawing, name);
    }
    return *known;
}

bool drawing_is_lock(Drawing *drawing, const Effect *take)
{
    void **verdict = key_map_slot(&drawing->verdicts, GPOINTER_TO_SIZE(take->subject));
    if (!*verdict) {
        bool is_lock =
            take->subject != drawing->engine->solver->loader && engine_takes_lock(drawing->engine, take);
        *verdict = is_lock ? (void *)take->subject : drawing;
    }
    return *verdict != drawing;
}
