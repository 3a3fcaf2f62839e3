/* A search by breadth gives each function its distance. The calls that lead one step further, and on to a
 * goal, form a graph with no cycle, in which chains are counted without being listed. */
#include "analyzer/cli/chains/shortest.h"

#include <string.h>

typedef struct Vertex Vertex;

typedef struct {
    const CallNode *callee;
    const Vertex *next; /* NULL at a goal */
    guint guesses;      /* the fewest on a chain that goes this way, from here on */
} Link;

struct Vertex {
    const CallNode *node; /* NULL for the origin, whose links are the starts */
    guint depth;
    GArray *links; /* Link, the fewest guesses first; NULL if it is on no chain */
    gint64 count;  /* of the chains from here */
};

typedef struct {
    GPtrArray *vertices; /* by depth */
    GHashTable *by_node, *goals;
    guint length; /* 0 if no goal was met */
} Search;

static void vertex_free(void *data)
{
    Vertex *vertex = data;
    g_clear_pointer(&vertex->links, g_array_unref);
    g_free(vertex);
}

static void search_free(void *data)
{
    Search *search = data;
    g_ptr_array_unref(search->vertices);
    g_hash_table_unref(search->by_node);
    g_hash_table_unref(search->goals);
    g_free(search);
}

static void reach(Search *search, const CallNode *node, guint depth)
{
    if (g_hash_table_contains(search->by_node, node))
        return;
    Vertex *vertex = g_memdup2(&(Vertex){.node = node, .depth = depth}, sizeof(Vertex));
    g_ptr_array_add(search->vertices, vertex);
    g_hash_table_insert(search->by_node, (void *)node, vertex);
}

/* It looks for no chain of more than `longest` calls. */
static Search *search_new(CallGraph *graph, void *const *starts, guint start_count, void *const *goals,
                          guint goal_count, guint longest)
{
    Search *search = g_new(Search, 1);
    *search = (Search){g_ptr_array_new_with_free_func(vertex_free), g_hash_table_new(NULL, NULL),
                       g_hash_table_new(NULL, NULL), 0};
    for (guint i = 0; i < goal_count; i++)
        g_hash_table_add(search->goals, goals[i]);
    for (guint i = 0; i < start_count; i++)
        reach(search, starts[i], 0);
    for (guint i = 0; i < search->vertices->len && !search->length; i++) {
        const Vertex *vertex = search->vertices->pdata[i];
        const GArray *callees = vertex->depth < longest ? call_graph_callees(graph, vertex->node) : NULL;
        for (guint k = 0; callees && k < callees->len; k++) {
            const CallNode *callee = g_array_index(callees, Callee, k).node;
            reach(search, callee, vertex->depth + 1);
            search->length =
                g_hash_table_contains(search->goals, callee) ? vertex->depth + 1 : search->length;
        }
    }
    return search;
}

static guint fewest_guesses(const Vertex *vertex)
{
    return vertex ? g_array_index(vertex->links, Link, 0).guesses : 0;
}

static void add_link(Vertex *vertex, Callee callee, const Vertex *next)
{
    if (!vertex->links)
        vertex->links = g_array_new(false, false, sizeof(Link));
    g_array_append_val(vertex->links, ((Link){callee.node, next, callee.is_guess + fewest_guesses(next)}));
    vertex->count += MIN(next ? next->count : 1, G_MAXINT64 - vertex->count);
}

static int compare_links(const void *left, const void *right)
{
    return (int)((const Link *)left)->guesses - (int)((const Link *)right)->guesses;
}

static void link_vertex(CallGraph *graph, const Search *search, Vertex *vertex)
{
    const GArray *callees = call_graph_callees(graph, vertex->node);
    bool is_last = vertex->depth + 1 == search->length;
    for (guint i = 0; i < callees->len; i++) {
        Callee callee = g_array_index(callees, Callee, i);
        const Vertex *next = is_last ? NULL : g_hash_table_lookup(search->by_node, callee.node);
        if (is_last ? g_hash_table_contains(search->goals, callee.node)
                    : next && next->depth == vertex->depth + 1 && next->links)
            add_link(vertex, callee, next);
    }
    if (vertex->links)
        g_array_sort(vertex->links, compare_links);
}

static void link_search(CallGraph *graph, const Search *search, Vertex *origin)
{
    for (guint i = search->vertices->len; i-- > 0;)
        if (((const Vertex *)search->vertices->pdata[i])->depth < search->length)
            link_vertex(graph, search, search->vertices->pdata[i]);
    for (guint i = 0; i < search->vertices->len; i++) {
        const Vertex *vertex = search->vertices->pdata[i];
        if (!vertex->depth && vertex->links)
            add_link(origin, (Callee){vertex->node, false}, vertex);
    }
}

/* The start of a chain, up to the choice of one link. */
typedef struct Prefix {
    const struct Prefix *before;
    const Vertex *vertex;
    guint link;
    guint guesses; /* of the best whole chain that starts so */
    guint number;  /* in the order of their making */
} Prefix;

typedef struct {
    GPtrArray *prefixes; /* owns them */
    GSequence *waiting;  /* those that no listed chain starts with, the best first */
} Listing;

static const Link *link_of(const Prefix *prefix)
{
    return &g_array_index(prefix->vertex->links, Link, prefix->link);
}

static Prefix *add_prefix(Listing *listing, const Prefix *before, const Vertex *vertex, guint link)
{
    guint guesses = g_array_index(vertex->links, Link, link).guesses;
    guesses += before ? before->guesses - fewest_guesses(vertex) : 0;
    Prefix *prefix =
        g_memdup2(&(Prefix){before, vertex, link, guesses, listing->prefixes->len}, sizeof(Prefix));
    g_ptr_array_add(listing->prefixes, prefix);
    return prefix;
}

/* Among equals the oldest comes first, so that the first few chains differ early, and not only at their ends.
 */
static int compare_prefixes(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    const Prefix *a = left;
    const Prefix *b = right;
    return a->guesses != b->guesses ? (int)a->guesses - (int)b->guesses : (int)a->number - (int)b->number;
}

static void offer(Listing *listing, const Prefix *before, const Vertex *vertex, guint link)
{
    if (vertex->links && link < vertex->links->len)
        g_sequence_insert_sorted(listing->waiting, add_prefix(listing, before, vertex, link),
                                 compare_prefixes, NULL);
}

/* Follows the best links to a goal, and offers the next best at each step. */
static GPtrArray *complete(Listing *listing, CallGraph *graph, const Prefix *prefix, guint length)
{
    for (;; prefix = add_prefix(listing, prefix, link_of(prefix)->next, 0)) {
        offer(listing, prefix->before, prefix->vertex, prefix->link + 1);
        if (!link_of(prefix)->next)
            break;
    }
    GPtrArray *hops = g_ptr_array_new();
    g_ptr_array_set_size(hops, (gint)length);
    for (; prefix->before; prefix = prefix->before)
        hops->pdata[prefix->vertex->depth] =
            (void *)call_graph_hop(graph, prefix->vertex->node, link_of(prefix)->callee);
    return hops;
}

static void list_chains(Chains *chains, CallGraph *graph, const Vertex *origin, guint limit)
{
    g_autoptr(GPtrArray) prefixes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GSequence) waiting = g_sequence_new(NULL);
    Listing listing = {prefixes, waiting};
    offer(&listing, NULL, origin, 0);
    while (chains->shown->len < limit && !g_sequence_is_empty(waiting)) {
        const Prefix *best = g_sequence_get(g_sequence_get_begin_iter(waiting));
        g_sequence_remove(g_sequence_get_begin_iter(waiting));
        g_ptr_array_add(chains->shown, complete(&listing, graph, best, chains->length));
    }
}

/* The searches that met a goal soonest. A recursion needs one for each function, lest it end in a namesake.
 */
static GPtrArray *search_all(Chains *chains, CallGraph *graph, const GPtrArray *goals)
{
    GPtrArray *best = g_ptr_array_new_with_free_func(search_free);
    const GPtrArray *from = chains->from;
    for (guint i = 0; i < (chains->is_recursion ? from->len : 1); i++) {
        guint longest = chains->length ? chains->length : G_MAXUINT;
        Search *search = chains->is_recursion
                             ? search_new(graph, from->pdata + i, 1, from->pdata + i, 1, longest)
                             : search_new(graph, from->pdata, from->len, goals->pdata, goals->len, longest);
        if (!search->length) {
            search_free(search);
            continue;
        }
        if (search->length < longest)
            g_ptr_array_set_size(best, 0);
        chains->length = search->length;
        g_ptr_array_add(best, search);
    }
    return best;
}

/* A driver that exits is the reason to ask, and the graph has no edge for what it does. */
static GPtrArray *search_goals(Chains *chains, CallGraph *graph)
{
    g_autoptr(GPtrArray) searches = search_all(chains, graph, chains->to);
    if (searches->len || chains->is_recursion ||
        !g_str_equal(((const CallNode *)chains->to->pdata[0])->name, "exit"))
        return g_steal_pointer(&searches);
    g_autoptr(GPtrArray) exiting = call_graph_exiting_nodes(graph);
    GPtrArray *indirect = search_all(chains, graph, exiting);
    chains->is_indirect = indirect->len;
    return indirect;
}

static void list_unknown_calls(Chains *chains, CallGraph *graph)
{
    Search *search = search_new(graph, chains->from->pdata, chains->from->len, NULL, 0, G_MAXUINT);
    for (guint i = 0; i < search->vertices->len; i++)
        call_graph_unknown_calls(graph, ((const Vertex *)search->vertices->pdata[i])->node, chains->unknown);
    search_free(search);
}

Chains *chains_find(CallGraph *graph, GPtrArray *from, GPtrArray *to, guint limit)
{
    Chains *chains = g_new(Chains, 1);
    *chains = (Chains){.from = from,
                       .to = to,
                       .is_recursion =
                           from->len == to->len && !memcmp(from->pdata, to->pdata, to->len * sizeof(void *)),
                       .shown = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                       .unknown = g_ptr_array_new()};
    g_autoptr(GPtrArray) searches = search_goals(chains, graph);
    if (!searches->len) {
        list_unknown_calls(chains, graph);
        return chains;
    }
    Vertex origin = {.links = g_array_new(false, false, sizeof(Link))};
    for (guint i = 0; i < searches->len; i++)
        link_search(graph, searches->pdata[i], &origin);
    g_array_sort(origin.links, compare_links);
    chains->count = origin.count;
    list_chains(chains, graph, &origin, limit);
    g_array_unref(origin.links);
    return chains;
}

void chains_free(Chains *chains)
{
    if (!chains)
        return;
    g_ptr_array_unref(chains->from);
    g_ptr_array_unref(chains->to);
    g_ptr_array_unref(chains->shown);
    g_ptr_array_unref(chains->unknown);
    g_free(chains);
}
