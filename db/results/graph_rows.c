#include "db/results/graph_rows.h"

#include <string.h>
#include <xxhash.h>

/* Rows that stand together in one part. */
typedef struct {
    guint64 hash;
    guint32 id;
    guint first, count;
} Group;

struct Graph {
    Arena *arena;
    GArray *parts[GRAPH_PART_COUNT];
    GHashTable *groups;   /* an id to its Group */
    GHashTable *handlers; /* a set of their hashes */
    GHashTable *effects;  /* a hash of a function and a kind to its row's index, plus 1 */
};

Graph *graph_new(void)
{
    static const guint sizes[GRAPH_PART_COUNT] = {
        sizeof(GraphNode),    sizeof(GraphCall),     sizeof(GraphTarget),
        sizeof(GraphLock),    sizeof(GraphHeldCall), sizeof(GraphHandler),
        sizeof(GraphEffects), sizeof(GraphPiece),    sizeof(GraphSubject)};
    Graph *graph = g_new0(Graph, 1);
    graph->arena = arena_new();
    for (GraphPart part = 0; part < GRAPH_PART_COUNT; part++)
        graph->parts[part] = g_array_new(FALSE, FALSE, sizes[part]);
    graph->groups = g_hash_table_new(NULL, NULL);
    graph->handlers = g_hash_table_new(NULL, NULL);
    graph->effects = g_hash_table_new(NULL, NULL);
    GraphNode unknown = {.id = GRAPH_NONE, .name = "(unknown)", .origin = "unknown"};
    g_array_append_val(graph->parts[GRAPH_NODES], unknown);
    return graph;
}

void graph_free(Graph *graph)
{
    if (!graph)
        return;
    for (GraphPart part = 0; part < GRAPH_PART_COUNT; part++)
        g_array_unref(graph->parts[part]);
    g_hash_table_unref(graph->groups);
    g_hash_table_unref(graph->handlers);
    g_hash_table_unref(graph->effects);
    arena_free(graph->arena);
    g_free(graph);
}

const GArray *graph_rows(const Graph *graph, GraphPart part)
{
    return graph->parts[part];
}

const char *graph_text(Graph *graph, const char *text)
{
    return text ? arena_string(graph->arena, text) : NULL;
}

static guint64 hash_text(const char *text, guint64 seed)
{
    return text ? XXH3_64bits_withSeed(text, strlen(text), seed) : seed;
}

/* Its `count` is 0 if it is new. Ids have 31 bits, which SQLite stores in four bytes. */
static Group *group_for(Graph *graph, GraphPart part, guint64 content)
{
    guint64 hash = XXH3_64bits_withSeed(&content, sizeof content, part);
    for (guint32 id = (guint32)(hash >> 33);; id = (id + 1) & G_MAXINT32) {
        Group *group = g_hash_table_lookup(graph->groups, GUINT_TO_POINTER(id));
        if (group && group->hash == hash)
            return group;
        if (group || id == GRAPH_NONE)
            continue;
        group = arena_copy(graph->arena, &(Group){hash, id, graph->parts[part]->len, 0}, sizeof *group);
        g_hash_table_insert(graph->groups, GUINT_TO_POINTER(id), group);
        return group;
    }
}

guint32 graph_add_node(Graph *graph, guint64 key, GraphNode node)
{
    GArray *nodes = graph->parts[GRAPH_NODES];
    guint64 hash = hash_text(node.file, key);
    Group *group = group_for(graph, GRAPH_NODES, hash);
    while (group->count && g_array_index(nodes, GraphNode, group->first).line != node.line)
        group = group_for(graph, GRAPH_NODES, ++hash);
    if (group->count)
        return group->id;
    group->count = 1;
    node.id = group->id;
    const char **texts[] = {&node.name, &node.signature, &node.file};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = graph_text(graph, *texts[i]);
    g_array_append_val(nodes, node);
    return node.id;
}

guint32 graph_add_targets(Graph *graph, const GraphTarget *targets, guint count)
{
    guint64 hash = 0;
    for (guint i = 0; i < count; i++)
        hash += XXH3_64bits(&targets[i], sizeof *targets);
    Group *group = count ? group_for(graph, GRAPH_TARGETS, hash) : NULL;
    for (; group && group->count < count; group->count++) {
        GraphTarget target = targets[group->count];
        target.list = group->id;
        g_array_append_val(graph->parts[GRAPH_TARGETS], target);
    }
    return group ? group->id : GRAPH_NONE;
}

/* The subjects whose hashes end in the same bits. */
typedef struct {
    guint64 hash;
    guint count;
    guint32 id;
    bool is_new;
    guint next; /* then the row for its next subject */
} Piece;

/* About as many as each has subjects, which makes the fewest rows for a list that differs by one. */
static guint count_pieces(guint subjects)
{
    guint pieces = 1;
    while (pieces * pieces * 16 < subjects)
        pieces *= 4;
    return pieces;
}

static void add_pieces(Graph *graph, Group *list, const char *const *subjects, const guint64 *hashes,
                       guint count)
{
    GArray *rows = graph->parts[GRAPH_SUBJECTS];
    guint piece_count = count_pieces(count);
    g_autofree Piece *pieces = g_new0(Piece, piece_count);
    for (guint i = 0; i < count; i++) {
        pieces[hashes[i] % piece_count].hash += hashes[i];
        pieces[hashes[i] % piece_count].count++;
    }
    for (Piece *piece = pieces; piece < pieces + piece_count; piece++) {
        if (!piece->count)
            continue;
        Group *group = group_for(graph, GRAPH_SUBJECTS, piece->hash);
        piece->id = group->id;
        piece->is_new = !group->count;
        piece->next = group->first;
        group->count = piece->count;
        g_array_set_size(rows, rows->len + (piece->is_new ? piece->count : 0));
        g_array_append_vals(graph->parts[GRAPH_PIECES], &(GraphPiece){list->id, group->id}, 1);
        list->count++;
    }
    for (guint i = 0; i < count; i++) {
        Piece *piece = &pieces[hashes[i] % piece_count];
        if (piece->is_new)
            g_array_index(rows, GraphSubject, piece->next++) = (GraphSubject){piece->id, subjects[i]};
    }
}

guint32 graph_add_subjects(Graph *graph, const char *const *subjects, guint count)
{
    if (!count)
        return GRAPH_NONE;
    g_autofree guint64 *hashes = g_new(guint64, count);
    guint64 hash = 0;
    for (guint i = 0; i < count; i++)
        hash += hashes[i] = hash_text(subjects[i], 0);
    Group *list = group_for(graph, GRAPH_PIECES, hash);
    if (!list->count)
        add_pieces(graph, list, subjects, hashes, count);
    return list->id;
}

void graph_add_call(Graph *graph, GraphCall call)
{
    g_array_append_val(graph->parts[GRAPH_CALLS], call);
}

void graph_add_lock(Graph *graph, GraphLock lock)
{
    g_array_append_val(graph->parts[GRAPH_LOCKS], lock);
}

void graph_add_held_call(Graph *graph, GraphHeldCall call)
{
    g_array_append_val(graph->parts[GRAPH_HELD_CALLS], call);
}

void graph_add_handler(Graph *graph, GraphHandler handler)
{
    guint64 hash = hash_text(handler.file, (guint64)handler.function << 32 | handler.line);
    hash = hash_text(handler.phase, hash_text(handler.object, hash));
    handler.position = graph->parts[GRAPH_HANDLERS]->len + 1;
    if (g_hash_table_add(graph->handlers, GSIZE_TO_POINTER(hash)))
        g_array_append_val(graph->parts[GRAPH_HANDLERS], handler);
}

static void collect_subjects(const Graph *graph, guint32 id, GHashTable *subjects)
{
    const Group *list = g_hash_table_lookup(graph->groups, GUINT_TO_POINTER(id));
    for (guint i = 0; list && i < list->count; i++) {
        id = g_array_index(graph->parts[GRAPH_PIECES], GraphPiece, list->first + i).piece;
        const Group *piece = g_hash_table_lookup(graph->groups, GUINT_TO_POINTER(id));
        for (guint row = piece->first; row < piece->first + piece->count; row++)
            g_hash_table_add(subjects,
                             (void *)g_array_index(graph->parts[GRAPH_SUBJECTS], GraphSubject, row).subject);
    }
}

static guint32 join_subjects(Graph *graph, guint32 a, guint32 b)
{
    if (a == b)
        return a;
    g_autoptr(GHashTable) both = g_hash_table_new(g_str_hash, g_str_equal);
    collect_subjects(graph, a, both);
    collect_subjects(graph, b, both);
    guint count;
    g_autofree gpointer *subjects = g_hash_table_get_keys_as_array(both, &count);
    return graph_add_subjects(graph, (const char *const *)subjects, count);
}

void graph_add_effects(Graph *graph, GraphEffects effects)
{
    GArray *rows = graph->parts[GRAPH_EFFECTS];
    gpointer key = GSIZE_TO_POINTER(hash_text(effects.kind, effects.function));
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(graph->effects, key));
    if (!place) {
        g_hash_table_insert(graph->effects, key, GUINT_TO_POINTER(g_array_append_val(rows, effects)->len));
        return;
    }
    GraphEffects *known = &g_array_index(rows, GraphEffects, place - 1);
    known->list = join_subjects(graph, known->list, effects.list);
    known->own_list = join_subjects(graph, known->own_list, effects.own_list);
    known->is_summarised &= effects.is_summarised;
}
