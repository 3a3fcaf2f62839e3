#include "rules/engine/contention/cycles.h"

#include "rules/engine/query/lock_identity.h"
#include "rules/engine/query/plain_hold.h"

enum { MAX_WITNESSES = 6, MAX_VISITS = 512 };

typedef struct {
    LockIndex
        *edges; /* by the held lock: all in group 0, and again in the group_of the lock that they take */
    Cycle cycle;
    guint visits;
    CycleVisitor *visit;
    void *data;
} Search;

bool edge_is_under_loader(const Engine *engine, const Effect *edge)
{
    return edge->held.lock == engine->solver->loader;
}

/* Where one call takes both locks, the edge leads back from the last of one turn to the first of the next. */
Evidence edge_hold_evidence(Engine *engine, const Effect *edge)
{
    if (edge_is_under_loader(engine, edge))
        return 0;
    return edge->held.taken->op == edge->path->op ? EVIDENCE_KEPT_HOLD : hold_evidence(engine, edge);
}

/* The nearest step to the take that is the project's, or NULL. */
static const Trace *project_step(const Effect *edge)
{
    const Trace *step = trace_first_in_project(edge->path);
    return step ? step : trace_last_in_project(edge->context);
}

/* The members of a union are one place, of which only one is in use. */
static bool are_alternatives(const Term *a, const Term *b)
{
    for (; a->kind == TERM_FIELD; a = a->left)
        for (const Term *other = b; other->kind == TERM_FIELD; other = other->left)
            if (a->left == other->left && a->sym != other->sym && a->sym->owner &&
                (a->sym->owner->symbol.flags & SYMBOL_UNION))
                return true;
    return false;
}

static bool is_edge(const Effect *hazard)
{
    return hazard->kind == EFFECT_TAKE && project_step(hazard) &&
           !((hazard->held.mode | hazard->mode) & HOLD_ONCE) && lock_sym(hazard->subject) &&
           lock_sym(hazard->held.lock) && hazard->held.lock != hazard->subject &&
           !lock_match(hazard->held.lock, hazard->subject) &&
           !are_alternatives(hazard->held.lock, hazard->subject);
}

/* An initialiser in a library runs under the loader's lock. */
static void add_loader_edges(Engine *engine, GPtrArray *edges)
{
    for (guint i = 0; i < engine->initialisers->len; i++) {
        Function *initialiser = engine->initialisers->pdata[i];
        const Summary *summary =
            engine_summary(engine, initialiser, function_is_library(initialiser) ? TRAIT_LOCKS : 0);
        FOR_EACH_EFFECT (take, summary, EFFECT_TAKE) {
            Effect *edge = arena_copy(engine->codebase->arena, take, sizeof *take);
            edge->held = (Hold){.lock = engine->solver->loader, .taken = take->path, .mode = HOLD_RECURSIVE};
            if (is_edge(edge))
                g_ptr_array_add(edges, edge);
        }
    }
}

static Match waits_for(const Effect *taker, const Effect *holder)
{
    return taker->mode & holder->held.mode & HOLD_SHARED ? MATCH_NONE
                                                         : lock_match(taker->subject, holder->held.lock);
}

static guint64 group_of(const Term *taken)
{
    return lock_sym(taken)->symbol.key;
}

static gpointer pair_of(const Effect *edge)
{
    return GSIZE_TO_POINTER(
        hash_mix(hash_mix(edge->mode, edge->held.lock->shape), edge->subject->shape + edge->held.mode));
}

/* Only a cycle of two may rest on a match by type. */
static bool find_cycle(Search *search, guint length, guint wanted, Match weakest)
{
    const Effect *last = search->cycle.edges[length - 1];
    if (length >= MIN(wanted, MAX_CYCLE)) {
        Match closes = waits_for(last, search->cycle.edges[0]);
        weakest = MIN(weakest, closes);
        search->cycle.length = length;
        if (weakest == MATCH_EXACT || (weakest && length == 2))
            search->visit(&search->cycle, search->data);
        return closes;
    }
    bool found = false;
    guint64 group = length + 1 == wanted ? group_of(search->cycle.edges[0]->held.lock) : 0;
    FOR_EACH_LIKE (const Effect, next, search->edges, group, last->subject) {
        if (wanted > 2 && search->visits++ > MAX_VISITS)
            return found;
        Match match = waits_for(last, next);
        if (match < (wanted > 2 ? MATCH_EXACT : MATCH_BY_TYPE))
            continue;
        bool repeats = false;
        for (guint i = 1; i < length; i++)
            repeats |= lock_match(search->cycle.edges[i]->held.lock, next->subject) != MATCH_NONE;
        search->cycle.edges[length] = next;
        if (!repeats &&
            (length + 1 == wanted || !lock_match(search->cycle.edges[0]->held.lock, next->subject)))
            found |= find_cycle(search, length + 1, wanted, MIN(weakest, match));
    }
    return found;
}

/* The cheapest few witnesses of each pair of locks. `untried` gets a List of the others for each pair_of. */
static GPtrArray *collect_edges(Engine *engine, GHashTable *untried)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (guint i = 0; i < engine->hazards->len; i++)
        if (is_edge(engine->hazards->pdata[i]))
            g_ptr_array_add(all, engine->hazards->pdata[i]);
    add_loader_edges(engine, all);
    effects_sort(all);
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    GPtrArray *edges = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        Effect *edge = all->pdata[i];
        if (!hold_is_intended(&edge->held))
            continue;
        gpointer pair = pair_of(edge);
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, pair));
        if (count == MAX_WITNESSES) {
            List *others = g_hash_table_lookup(untried, pair);
            list_push(engine->codebase, &others, edge);
            g_hash_table_insert(untried, pair, others);
            continue;
        }
        g_hash_table_insert(counts, pair, GUINT_TO_POINTER(count + 1));
        g_ptr_array_add(edges, edge);
    }
    return edges;
}

static bool is_exact(const Effect *edge)
{
    return lock_match(edge->held.lock, edge->held.lock) == MATCH_EXACT &&
           lock_match(edge->subject, edge->subject) == MATCH_EXACT;
}

static void index_edge(Search *search, Effect *edge)
{
    lock_index_add(search->edges, group_of(edge->subject), edge->held.lock, edge);
    lock_index_add(search->edges, 0, edge->held.lock, edge);
}

/* A variable is one with the pointer that only ever leads to it. */
static void *node_of(const Term *lock)
{
    return term_is_part(lock) ? (void *)lock : lock_sym(lock);
}

/* A lock, with its edges, and how many that hold it and that take it are not dropped. */
typedef struct {
    List *edges;
    guint holders, takers;
} Vertex;

static Vertex *node_in(Codebase *codebase, GHashTable *nodes, const Term *lock)
{
    if (!g_hash_table_contains(nodes, node_of(lock)))
        g_hash_table_insert(nodes, node_of(lock), ARENA_NEW(codebase->arena, Vertex, 1));
    return g_hash_table_lookup(nodes, node_of(lock));
}

/* Drops the edges of a lock that none leads to or from, and so on. */
static void drop_loose_end(Codebase *codebase, GHashTable *nodes, GHashTable *dropped, Vertex *node)
{
    if (node->holders && node->takers)
        return;
    FOR_EACH (Effect, edge, g_steal_pointer(&node->edges)) {
        if (!g_hash_table_add(dropped, edge))
            continue;
        Vertex *held = node_in(codebase, nodes, edge->held.lock);
        Vertex *taken = node_in(codebase, nodes, edge->subject);
        held->holders--;
        taken->takers--;
        drop_loose_end(codebase, nodes, dropped, held == node ? taken : held);
    }
}

/* No cycle was found through these edges. One that they still close is too long, or took too many tries. */
static void note_long_cycles(Codebase *codebase, const GPtrArray *edges)
{
    g_autoptr(GHashTable) nodes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) dropped = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < edges->len; i++) {
        Effect *edge = edges->pdata[i];
        Vertex *held = node_in(codebase, nodes, edge->held.lock);
        Vertex *taken = node_in(codebase, nodes, edge->subject);
        held->holders++;
        taken->takers++;
        list_push(codebase, &held->edges, edge);
        list_push(codebase, &taken->edges, edge);
    }
    GHashTableIter each;
    gpointer node;
    for (g_hash_table_iter_init(&each, nodes); g_hash_table_iter_next(&each, NULL, &node);)
        drop_loose_end(codebase, nodes, dropped, node);
    for (guint i = 0; i < edges->len; i++)
        if (!g_hash_table_contains(dropped, edges->pdata[i]))
            function_note_loss(project_step(edges->pdata[i])->function, LOSS_LOCK_CYCLES);
}

void edges_note_untried(Engine *engine, const List *untried)
{
    FOR_EACH (const Effect, edge, untried)
        function_note_loss_at(engine->codebase, project_step(edge)->function, project_step(edge)->op,
                              LOSS_WITNESSES);
}

void lock_cycles_visit(Engine *engine, CycleVisitor *visit, void *data)
{
    g_autoptr(GHashTable) untried = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) edges = collect_edges(engine, untried);
    Search search = {.visit = visit, .data = data};
    /* An edge that is part of a short cycle takes no part in a longer one, which would only repeat it. */
    for (guint length = 2; length <= MAX_CYCLE; length++) {
        g_autoptr(LockIndex) index = search.edges = lock_index_new(engine->codebase);
        for (guint i = 0; i < edges->len; i++)
            index_edge(&search, edges->pdata[i]);
        guint kept = 0;
        for (guint i = 0; i < edges->len; i++) {
            search.cycle.edges[0] = edges->pdata[i];
            search.cycle.untried = g_hash_table_lookup(untried, pair_of(edges->pdata[i]));
            search.visits = 0;
            if (!find_cycle(&search, 1, length, MATCH_EXACT) && is_exact(edges->pdata[i]))
                edges->pdata[kept++] = edges->pdata[i];
        }
        g_ptr_array_set_size(edges, (gint)kept);
    }
    note_long_cycles(engine->codebase, edges);
}
