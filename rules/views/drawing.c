/* The ids of functions, and the texts of rows. */
#include "rules/views/drawing.h"

#include "rules/blind/exposure.h"
#include "rules/engine/query/lock_identity.h"

Drawing drawing_new(Engine *engine, Graph *graph)
{
    return (Drawing){.engine = engine,
                     .codebase = engine->codebase,
                     .graph = graph,
                     .programs = g_hash_table_new(NULL, NULL),
                     .program_names = name_programs(engine->codebase),
                     .listed = g_ptr_array_new(),
                     .summarised = g_hash_table_new(NULL, NULL),
                     .own_locks = g_hash_table_new(NULL, NULL),
                     .aliases = g_hash_table_new(NULL, NULL),
                     .site_names = g_hash_table_new(NULL, NULL),
                     .alias_names = g_hash_table_new(NULL, NULL),
                     .takes = key_map_new(0),
                     .releases = key_map_new(0),
                     .held = key_map_new(0),
                     .ids = g_array_new(FALSE, TRUE, sizeof(guint32)),
                     .texts = g_hash_table_new(g_str_hash, g_str_equal),
                     .names = key_map_new(0),
                     .verdicts = key_map_new(0)};
}

void drawing_clear(Drawing *drawing)
{
    GHashTable *tables[] = {drawing->summarised,  drawing->own_locks, drawing->aliases, drawing->site_names,
                            drawing->alias_names, drawing->texts,     drawing->programs};
    for (gsize i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    KeyMap *maps[] = {&drawing->takes, &drawing->releases, &drawing->held, &drawing->names,
                      &drawing->verdicts};
    for (gsize i = 0; i < G_N_ELEMENTS(maps); i++)
        key_map_clear(maps[i]);
    g_ptr_array_unref(drawing->listed);
    g_ptr_array_unref(drawing->program_names);
    g_array_unref(drawing->ids);
}

static GraphNode node_of(Drawing *drawing, const Function *function)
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
    if (function_is_project(function))
        node.programs = drawing_programs(drawing, function->programs);
    return node;
}

guint32 drawing_id(Drawing *drawing, const Function *function)
{
    if (function->index >= drawing->ids->len)
        g_array_set_size(drawing->ids, drawing->codebase->functions->len);
    guint32 *id = &g_array_index(drawing->ids, guint32, function->index);
    if (!*id)
        *id = graph_add_node(drawing->graph, function->sym->symbol.key, node_of(drawing, function));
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
            hold_is_lock(drawing->engine, &(Hold){take->subject, .mode = take_home_made_mode(take->path)});
        *verdict = is_lock ? (void *)take->subject : drawing;
    }
    return *verdict != drawing;
}

void drawing_push(Drawing *drawing, GHashTable *lists, gconstpointer key, gconstpointer item)
{
    List *list = g_hash_table_lookup(lists, key);
    list_push(drawing->codebase, &list, (void *)item);
    g_hash_table_insert(lists, (void *)key, list);
}
