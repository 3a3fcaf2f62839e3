#include "db/store/asking/call_graph.h"

#include "db/base/error.h"
#include "db/store/store_private.h"

/* A node, and what has been read about it. */
typedef struct {
    CallNode node;
    guint rank;       /* among the nodes */
    GArray *callees;  /* or NULL */
    GHashTable *hops; /* by callee; or NULL */
} Entry;

struct CallGraph {
    Store *store;
    GPtrArray *entries, *hops;
    GHashTable *by_id;
};

static void entry_free(void *data)
{
    Entry *entry = data;
    g_free(entry->node.name);
    g_free(entry->node.signature);
    g_free(entry->node.at.file);
    g_clear_pointer(&entry->callees, g_array_unref);
    g_clear_pointer(&entry->hops, g_hash_table_unref);
    g_free(entry);
}

static void hop_free(void *data)
{
    Hop *hop = data;
    g_free(hop->kind);
    g_free(hop->at.file);
    g_free(hop->through);
    g_free(hop);
}

static void read_nodes(CallGraph *graph)
{
    sqlite3_stmt *query =
        sql_query(graph->store,
                  "SELECT id, name, signature, file, line, last_line, origin = 'project' FROM nodes "
                  "WHERE id AND name NOT NULL ORDER BY name, file, line, signature, id",
                  "");
    for (CallNode *last = NULL; sql_row(graph->store, query);) {
        Entry *entry = g_new0(Entry, 1);
        entry->rank = graph->entries->len;
        entry->node = (CallNode){.id = (guint)sql_number(query, 0),
                                 .name = sql_string(query, 1),
                                 .signature = sql_string(query, 2),
                                 .at = {.file = sql_string(query, 3), .line = (guint)sql_number(query, 4)},
                                 .last_line = (guint)sql_number(query, 5),
                                 .is_project = sql_number(query, 6)};
        if (last && g_str_equal(last->name, entry->node.name))
            last->has_namesakes = entry->node.has_namesakes = true;
        last = &entry->node;
        g_ptr_array_add(graph->entries, entry);
        g_hash_table_insert(graph->by_id, GUINT_TO_POINTER(last->id), entry);
    }
}

static bool has_graph(Store *store)
{
    bool is_current = false;
    if (store_has_older_format(store))
        return false;
    for (sqlite3_stmt *query = sql_query(store, "SELECT is_current FROM graph_state", "");
         sql_row(store, query);)
        is_current = sql_number(query, 0);
    return is_current;
}

CallGraph *call_graph_open(Store *store, GError **error)
{
    if (!has_graph(store)) {
        if (store_succeeded(store, error))
            (void)FAIL(error, "%s holds no call graph of its code; run `exitlint check`", store->path);
        return NULL;
    }
    g_autoptr(CallGraph) graph = g_new(CallGraph, 1);
    *graph = (CallGraph){store, g_ptr_array_new_with_free_func(entry_free),
                         g_ptr_array_new_with_free_func(hop_free), g_hash_table_new(NULL, NULL)};
    read_nodes(graph);
    return store_succeeded(store, error) ? g_steal_pointer(&graph) : NULL;
}

void call_graph_free(CallGraph *graph)
{
    if (!graph)
        return;
    g_ptr_array_unref(graph->entries);
    g_ptr_array_unref(graph->hops);
    g_hash_table_unref(graph->by_id);
    g_free(graph);
}

const GPtrArray *call_graph_nodes(const CallGraph *graph)
{
    return graph->entries;
}

void call_graph_add_uncalled(CallGraph *graph, const char *name)
{
    Entry entry = {.node = {.name = g_strdup(name)}, .rank = graph->entries->len};
    g_ptr_array_add(graph->entries, g_memdup2(&entry, sizeof entry));
}

static int compare_callees(const void *left, const void *right)
{
    const Callee *a = left;
    const Callee *b = right;
    guint first = ((const Entry *)a->node)->rank;
    guint second = ((const Entry *)b->node)->rank;
    return first != second ? (first > second) - (first < second) : a->is_guess - b->is_guess;
}

static GArray *read_callees(const CallGraph *graph, const CallNode *caller)
{
    GArray *callees = g_array_new(false, false, sizeof(Callee));
    sqlite3_stmt *query =
        sql_query(graph->store, "SELECT callee_id, is_guess FROM edges WHERE caller_id = ?", "u", caller->id);
    while (sql_row(graph->store, query)) {
        const Entry *entry = g_hash_table_lookup(graph->by_id, GUINT_TO_POINTER(sql_number(query, 0)));
        if (entry)
            g_array_append_val(callees, ((Callee){&entry->node, sql_number(query, 1)}));
    }
    g_array_sort(callees, compare_callees);
    guint count = 0;
    for (guint i = 0; i < callees->len; i++)
        if (!count ||
            g_array_index(callees, Callee, count - 1).node != g_array_index(callees, Callee, i).node)
            g_array_index(callees, Callee, count++) = g_array_index(callees, Callee, i);
    return g_array_set_size(callees, count);
}

const GArray *call_graph_callees(CallGraph *graph, const CallNode *caller)
{
    Entry *entry = graph->entries->pdata[((const Entry *)caller)->rank];
    if (!entry->callees)
        entry->callees = read_callees(graph, caller);
    return entry->callees;
}

static Hop *add_hop(CallGraph *graph, const CallNode *caller, const CallNode *callee)
{
    Hop *hop = g_new(Hop, 1);
    *hop = (Hop){.caller = caller, .callee = callee};
    g_ptr_array_add(graph->hops, hop);
    return hop;
}

static Hop *read_hop(CallGraph *graph, const CallNode *caller, const CallNode *callee)
{
    Hop *hop = add_hop(graph, caller, callee);
    sqlite3_stmt *query =
        sql_query(graph->store,
                  "SELECT file, line, through, kind, is_guess, targets FROM edges WHERE caller_id = ? "
                  "AND callee_id = ? ORDER BY is_guess, through NOT NULL, line, file, kind",
                  "uu", caller->id, callee->id);
    while (sql_row(graph->store, query)) {
        if (hop->kind) {
            hop->other_calls++;
            continue;
        }
        hop->at = (Location){.file = sql_string(query, 0), .line = (guint)sql_number(query, 1)};
        hop->through = sql_string(query, 2);
        hop->kind = sql_string(query, 3);
        hop->is_guess = sql_number(query, 4);
        hop->targets = (guint)sql_number(query, 5);
    }
    return hop;
}

const Hop *call_graph_hop(CallGraph *graph, const CallNode *caller, const CallNode *callee)
{
    Entry *entry = graph->entries->pdata[((const Entry *)caller)->rank];
    if (!entry->hops)
        entry->hops = g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(entry->hops, callee))
        g_hash_table_insert(entry->hops, (void *)callee, read_hop(graph, caller, callee));
    return g_hash_table_lookup(entry->hops, callee);
}

GPtrArray *call_graph_exiting_nodes(CallGraph *graph)
{
    GPtrArray *nodes = g_ptr_array_new();
    sqlite3_stmt *query =
        sql_query(graph->store,
                  "SELECT id FROM nodes WHERE name <> 'quick_exit' AND name IN (SELECT subject FROM "
                  "effects WHERE kind = 'exit')",
                  "");
    while (sql_row(graph->store, query))
        g_ptr_array_add(nodes, g_hash_table_lookup(graph->by_id, GUINT_TO_POINTER(sql_number(query, 0))));
    return nodes;
}

void call_graph_unknown_calls(CallGraph *graph, const CallNode *caller, GPtrArray *hops)
{
    sqlite3_stmt *query = sql_query(
        graph->store,
        "SELECT DISTINCT iif(c.file = '', ?, c.file), c.line, (SELECT name FROM graph_nodes WHERE id = "
        "nullif(t.through, 0)) FROM graph_calls c JOIN graph_targets t ON t.list = c.list AND t.callee = 0 "
        "WHERE c.caller = ? ORDER BY 2, 1, 3",
        "su", caller->at.file, caller->id);
    while (sql_row(graph->store, query)) {
        Hop *hop = add_hop(graph, caller, NULL);
        hop->at = (Location){.file = sql_string(query, 0), .line = (guint)sql_number(query, 1)};
        hop->through = sql_string(query, 2);
        g_ptr_array_add(hops, hop);
    }
}

bool call_graph_succeeded(const CallGraph *graph, GError **error)
{
    return store_succeeded(graph->store, error);
}
