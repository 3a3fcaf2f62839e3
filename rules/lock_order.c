#include "rules/engine/program/control_flow.h"
#include "rules/engine/query/plain_hold.h"
#include "rules/rules.h"

#include <string.h>

enum { MAX_CYCLE = 4, MAX_WITNESSES = 6, MAX_VISITS = 512 };

/* Each edge is a hazard: `subject` is taken while `held` is held. */
typedef struct {
    Reporter *reporter;
    GHashTable *edges;  /* by the held lock */
    GHashTable *pairs;  /* pair_of both locks to a List of edges */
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
    for (guint i = 0; i < engine->roles[ROLE_THREAD]->len; i++) {
        const Registration *start = engine->roles[ROLE_THREAD]->pdata[i];
        if (start->code == function)
            starts += 1 + (!function_is_project(start->from) ||
                           op_is_in_loop(start->from, function_site(start->from, start->site)));
    }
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
    const Trace *at = story_anchor(search->cycle[0]);
    if (has_gate(search, length) || is_one_thread(search, length))
        return;
    g_autofree char *cause = cause_of_cycle(search, length);
    Look look = look_always("whenever two threads are on these paths at once");
    look.evidence = EVIDENCE_AT_ONCE | (by_type ? EVIDENCE_BY_TYPE : 0);
    for (guint i = 0; i < length; i++)
        look_add(&look, look_at_edge(search, cause, search->cycle[i]));
    Finding *finding = report(search->reporter, cause, &look, rank, at->function, at->op);
    if (!finding)
        return;
    g_autofree char *second = lock_name(search->cycle[0]->subject);
    const char *first = finding_about_lock(search->reporter, finding, search->cycle[0]->held.lock);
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

/* Pairs that collide share a list, which only costs time. */
static gpointer pair_of(const Term *held, const Term *taken)
{
    return GSIZE_TO_POINTER(hash_mix(hash_mix(1, lock_sym(held)->symbol.key), lock_sym(taken)->symbol.key));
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
    const List *candidates =
        length + 1 == wanted
            ? g_hash_table_lookup(search->pairs, pair_of(last->subject, search->cycle[0]->held.lock))
            : lock_index_find(search->edges, last->subject);
    FOR_EACH (const Effect, next, candidates) {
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
    Codebase *codebase = search->reporter->engine->codebase;
    gpointer pair = pair_of(edge->held.lock, edge->subject);
    List *same = g_hash_table_lookup(search->pairs, pair);
    list_push(codebase, &same, edge);
    g_hash_table_insert(search->pairs, pair, same);
    lock_index_add(codebase, search->edges, edge->held.lock, edge);
}

/* A variable is one with the pointer that only ever leads to it. */
static void *node_of(const Term *lock)
{
    return term_is_part(lock) ? (void *)lock : lock_sym(lock);
}

/* Drops each edge that no other leads to or from, and says whether there was one. */
static bool drop_loose_ends(GPtrArray *edges)
{
    g_autoptr(GHashTable) held = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    guint count = edges->len;
    for (guint i = 0; i < count; i++) {
        g_hash_table_add(held, node_of(((const Effect *)edges->pdata[i])->held.lock));
        g_hash_table_add(taken, node_of(((const Effect *)edges->pdata[i])->subject));
    }
    for (guint i = count; i-- > 0;) {
        const Effect *edge = edges->pdata[i];
        if (!g_hash_table_contains(taken, node_of(edge->held.lock)) ||
            !g_hash_table_contains(held, node_of(edge->subject)))
            g_ptr_array_remove_index_fast(edges, i);
    }
    return edges->len < count;
}

/* No cycle was found through these edges. One that they still close is too long, or took too many tries. */
static void note_long_cycles(GPtrArray *edges)
{
    while (drop_loose_ends(edges))
        continue;
    for (guint i = 0; i < edges->len; i++)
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
        g_autoptr(GHashTable) index = search.edges = g_hash_table_new(NULL, NULL);
        g_autoptr(GHashTable) pairs = search.pairs = g_hash_table_new(NULL, NULL);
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
    note_long_cycles(edges);
}
