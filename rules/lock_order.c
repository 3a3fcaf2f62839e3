#include "rules/engine/program/control_flow.h"
#include "rules/engine/query/plain_hold.h"
#include "rules/rules.h"

#include <string.h>

enum { MAX_CYCLE = 4, MAX_WITNESSES = 6, MAX_VISITS = 512 };

/* Each edge is a hazard: `subject` is taken while `held` is held. */
typedef struct {
    Reporter *reporter;
    LockIndex
        *edges; /* by the held lock: all in group 0, and again in the group_of the lock that they take */
    GHashTable *outers; /* cache: an edge to a List of the Terms that its callers hold */
    GHashTable *looks;  /* cache: an edge to its Look */
    const Effect *cycle[MAX_CYCLE];
    guint visits;
} Search;

static bool is_edge(const Effect *hazard)
{
    return hazard->kind == EFFECT_TAKE && story_anchor(hazard) &&
           !((hazard->held.mode | hazard->mode) & HOLD_ONCE) && lock_sym(hazard->subject) &&
           lock_sym(hazard->held.lock) && hazard->held.lock != hazard->subject &&
           !lock_match(hazard->held.lock, hazard->subject);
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

/* A generic holder, such as a list's, has many callers. Those that the edge rose through hold more. */
static const List *outer_locks(const Search *search, const Effect *edge)
{
    Engine *engine = search->reporter->engine;
    gpointer known;
    if (g_hash_table_lookup_extended(search->outers, edge, NULL, &known))
        return known;
    const Trace *outermost = edge->context ? edge->context : edge->held.taken;
    const List *locks = lock_outer(engine, outermost->function);
    for (const Trace *step = edge->context; step; step = step->next)
        locks = lock_add_held_at_calls(engine, locks, step->function, step->callee);
    g_hash_table_insert(search->outers, (void *)edge, (void *)locks);
    return locks;
}

static bool is_held_during(const Search *search, const Effect *edge, const Term *lock, guint *mode)
{
    for (guint i = 0; i < edge->when.hold_count; i++) {
        *mode = edge->when.holds[i].mode;
        if (lock_match(edge->when.holds[i].lock, lock))
            return true;
    }
    *mode = 0;
    return list_contains(outer_locks(search, edge), lock);
}

static bool is_gate(const Search *search, guint length, const Term *lock)
{
    guint shared = HOLD_SHARED;
    for (guint i = 0; i < length; i++) {
        guint mode;
        if (!is_held_during(search, search->cycle[i], lock, &mode))
            return false;
        shared &= mode;
    }
    return !shared;
}

/* Also true where an edge only takes again what its thread holds already. */
static bool has_gate(const Search *search, guint length)
{
    const Effect *first = search->cycle[0];
    guint mode;
    for (guint i = 0; i < length; i++)
        if (is_held_during(search, search->cycle[i], search->cycle[i]->subject, &mode))
            return true;
    for (guint i = 0; i < first->when.hold_count; i++)
        if (is_gate(search, length, first->when.holds[i].lock))
            return true;
    FOR_EACH (const Term, lock, outer_locks(search, first))
        if (is_gate(search, length, lock))
            return true;
    return false;
}

/* `main`, or a routine that one place starts, outside any loop, and that nothing calls. */
static bool runs_on_one_thread(const Engine *engine, const Function *function)
{
    guint starts = function_is_main(function);
    FOR_EACH (const Registration, start, registrations_of(engine, ROLE_THREAD, function))
        starts += 1 + (!function_is_project(start->from) ||
                       op_is_in_loop(start->from, function_site(start->from, start->site)));
    return starts == 1 && !function->callers;
}

static bool is_one_thread(const Search *search, guint length)
{
    const Function *holder = search->cycle[0]->held.taken->function;
    for (guint i = 1; i < length; i++)
        if (search->cycle[i]->held.taken->function != holder)
            return false;
    return runs_on_one_thread(search->reporter->engine, holder);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The cycle's locks, whichever comes first. Elements of one array count as one. */
static char *cause_of_cycle(const Search *search, guint length)
{
    const char *names[MAX_CYCLE + 1] = {0};
    for (guint i = 0; i < length; i++) {
        const Term *lock = search->cycle[i]->held.lock;
        names[i] =
            (term_object(lock)->kind == TERM_GLOBAL ? term_object(lock)->sym : lock_sym(lock))->symbol.name;
    }
    qsort((void *)names, length, sizeof *names, compare_names);
    return g_strjoinv(" ", (char **)names);
}

static void add_thread(Search *search, Finding *finding, guint index)
{
    const Effect *edge = search->cycle[index];
    g_autofree char *label = g_strdup_printf("thread %u", index + 1);
    StoryPart *part = finding_add_part(finding, label, index);
    const Term *loader = search->reporter->engine->solver->loader;
    if (edge->held.lock == loader)
        story_add_step(part->steps, edge->path->function, NULL,
                       g_strdup("runs inside dlopen, under the loader's lock"));
    else
        story_add_hold(finding, part, edge);
    if (edge->subject == loader)
        story_add_calls(finding, part, edge->path, "calls into the loader, and waits for its lock");
    else
        story_add_take(finding, part, edge->path, edge->subject, ", or waits for it");
}

/* An initialiser's frame does not hold the loader's lock: its caller does. */
static const Look *look_at_edge(Search *search, const char *cause, const Effect *edge)
{
    Engine *engine = search->reporter->engine;
    Look *look = g_hash_table_lookup(search->looks, edge);
    if (look)
        return look;
    Claim claim = claim_of(edge);
    if (edge->held.lock == engine->solver->loader)
        claim.effect.held = (Hold){0};
    else
        claim.evidence = hold_evidence(engine, edge);
    look = g_new(Look, 1);
    *look = look_at(search->reporter, cause, claim);
    g_hash_table_insert(search->looks, (void *)edge, look);
    return look;
}

static guint edge_loudness(const Reporter *reporter, const Effect *edge)
{
    const Trace *anchor = story_anchor(edge);
    if (!anchor)
        return 0;
    g_autofree char *file = story_location(anchor->function, anchor->op).file;
    return loudness_of(reporter->loudness, reporter->rule, file, VERDICT_SUPPORTED);
}

/* Any edge can be the headline, so a quiet file does not hide the others. */
static const Effect *loudest_edge(const Search *search, guint length)
{
    const Effect *loudest = search->cycle[0];
    for (guint i = 1; i < length; i++)
        if (edge_loudness(search->reporter, search->cycle[i]) > edge_loudness(search->reporter, loudest))
            loudest = search->cycle[i];
    return loudest;
}

static void report_cycle(Search *search, guint length, bool by_type)
{
    Engine *engine = search->reporter->engine;
    guint rank = by_type ? 192 : 0;
    for (guint i = 0; i < length; i++) {
        rank += effect_cost(search->cycle[i]);
        if (!engine_same_program(engine, engine_programs_of(engine, search->cycle[i]),
                                 engine_programs_of(engine, search->cycle[0])))
            return;
    }
    if (has_gate(search, length) || is_one_thread(search, length))
        return;
    const Effect *edge = loudest_edge(search, length);
    const Trace *at = story_anchor(edge);
    g_autofree char *cause = cause_of_cycle(search, length);
    Look look = look_always("whenever two threads are on these paths at once");
    look.evidence = EVIDENCE_AT_ONCE | (by_type ? EVIDENCE_BY_TYPE : 0);
    for (guint i = 0; i < length; i++)
        look_add(&look, look_at_edge(search, cause, search->cycle[i]));
    Finding *finding = report(search->reporter, cause, &look, rank, at->function, at->op);
    if (!finding)
        return;
    g_autofree char *second = lock_name(edge->subject);
    const char *first = finding_about_lock(search->reporter, finding, edge->held.lock);
    finding_say(finding, "take the locks in one order everywhere, or release one before taking the next",
                "'%s' is locked while '%s' is held, and another thread can take them in the opposite order%s",
                second, first, length > 2 ? ", through other locks" : "");
    for (guint i = 0; i < length; i++)
        add_thread(search, finding, i);
    if (by_type)
        story_assume(finding,
                     g_strdup("the threads lock the same objects: they are matched by class and field"));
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

/* Only a cycle of two may rest on a match by type. */
static bool find_cycle(Search *search, guint length, guint wanted, Match weakest)
{
    const Effect *last = search->cycle[length - 1];
    if (length >= MIN(wanted, MAX_CYCLE)) {
        Match closes = waits_for(last, search->cycle[0]);
        weakest = MIN(weakest, closes);
        if (weakest == MATCH_EXACT || (weakest && length == 2))
            report_cycle(search, length, weakest == MATCH_BY_TYPE);
        return closes;
    }
    bool found = false;
    guint64 group = length + 1 == wanted ? group_of(search->cycle[0]->held.lock) : 0;
    FOR_EACH_LIKE (const Effect, next, search->edges, group, last->subject) {
        if (wanted > 2 && search->visits++ > MAX_VISITS)
            return found;
        Match match = waits_for(last, next);
        if (match < (wanted > 2 ? MATCH_EXACT : MATCH_BY_TYPE))
            continue;
        bool repeats = false;
        for (guint i = 1; i < length; i++)
            repeats |= lock_match(search->cycle[i]->held.lock, next->subject) != MATCH_NONE;
        search->cycle[length] = next;
        if (!repeats && (length + 1 == wanted || !lock_match(search->cycle[0]->held.lock, next->subject)))
            found |= find_cycle(search, length + 1, wanted, MIN(weakest, match));
    }
    return found;
}

/* The cheapest few witnesses of each pair of locks. */
static GPtrArray *collect_edges(Engine *engine)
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
        const Effect *edge = all->pdata[i];
        gpointer pair = GSIZE_TO_POINTER(
            hash_mix(hash_mix(edge->mode, edge->held.lock->shape), edge->subject->shape + edge->held.mode));
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, pair));
        if (count == MAX_WITNESSES || !hold_is_intended(&edge->held))
            continue;
        g_hash_table_insert(counts, pair, GUINT_TO_POINTER(count + 1));
        g_ptr_array_add(edges, (void *)edge);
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
            function_note_loss(story_anchor(edges->pdata[i])->function, LOSS_LOCK_CYCLES);
}

void lock_order(Reporter *reporter)
{
    g_autoptr(GPtrArray) edges = collect_edges(reporter->engine);
    g_autoptr(GHashTable) outers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) looks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Search search = {.reporter = reporter, .outers = outers, .looks = looks};
    /* An edge that is part of a short cycle takes no part in a longer one, which would only repeat it. */
    for (guint length = 2; length <= MAX_CYCLE; length++) {
        g_autoptr(LockIndex) index = search.edges = lock_index_new(reporter->engine->codebase);
        for (guint i = 0; i < edges->len; i++)
            index_edge(&search, edges->pdata[i]);
        guint kept = 0;
        for (guint i = 0; i < edges->len; i++) {
            search.cycle[0] = edges->pdata[i];
            search.visits = 0;
            if (!find_cycle(&search, 1, length, MATCH_EXACT) && is_exact(edges->pdata[i]))
                edges->pdata[kept++] = edges->pdata[i];
        }
        g_ptr_array_set_size(edges, (gint)kept);
    }
    note_long_cycles(reporter->engine->codebase, edges);
}
