#include "rules/engine/contention/meeting.h"
#include "rules/rules.h"
#include "rules/support/verdict.h"

#include <string.h>

enum { BY_TYPE_PENALTY = 192 };

/* A cycle on which threads may meet. */
typedef struct {
    Cycle cycle;
    Meeting meeting;
    guint doubt, rank;
} Suspect;

typedef struct {
    Reporter *reporter;
    GArray *suspects;
    GHashTable *looks; /* cache: an edge to its Look */
    GArray *partial;   /* Cycle: those of which some places were not tried */
    GHashTable *shown; /* a set of the causes that have a finding which is not unproven */
} Judge;

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The variable, or else the object's own field, that a lock is in. Its wrappers are the same for many. */
static const char *home_of(const Term *lock)
{
    const Term *object = term_object(lock);
    const Sym *home = object->kind == TERM_GLOBAL ? object->sym : lock_sym(lock);
    for (; object->kind != TERM_GLOBAL && term_is_part(lock); lock = lock->left)
        home = lock->kind == TERM_FIELD ? lock->sym : home;
    return home->symbol.name;
}

/* The cycle's locks, whichever comes first. Elements of one array count as one. */
static char *cause_of_cycle(const Cycle *cycle)
{
    const char *names[MAX_CYCLE + 1] = {0};
    for (guint i = 0; i < cycle->length; i++)
        names[i] = home_of(cycle->edges[i]->held.lock);
    qsort((void *)names, cycle->length, sizeof *names, compare_names);
    return g_strjoinv(" ", (char **)names);
}

static void add_start(Engine *engine, StoryPart *part, const Route *route)
{
    static const char *const texts[] = {[START_MAIN] = "runs on the main thread",
                                        [START_HANDLER] = "runs at exit",
                                        [START_ENTRY] = "is called by one of the application's threads",
                                        [START_GUESSED] = "may be called by code that is out of sight"};
    g_autofree char *name = story_name(route->start);
    if (route->kind == START_THREAD)
        story_add_role(part, route_registrations(engine, route)->item, "starts on a new thread");
    else
        story_add_step(part->steps, route->start, NULL, g_strdup_printf("%s %s", name, texts[route->kind]));
}

static void add_thread(Engine *engine, Finding *finding, const Effect *edge, const Route *route, guint index)
{
    g_autofree char *label = g_strdup_printf("thread %u", index + 1);
    StoryPart *part = finding_add_part(finding, label, index);
    if (edge_is_under_loader(engine, edge)) {
        story_add_step(part->steps, edge->path->function, NULL,
                       g_strdup("runs inside dlopen, under the loader's lock"));
    } else {
        Effect from_holder = *edge;
        add_start(engine, part, route);
        story_add_calls(finding, part, route->calls, NULL);
        story_add_calls(finding, part, g_steal_pointer(&from_holder.context), NULL);
        story_add_hold(finding, part, &from_holder);
    }
    if (edge->subject == engine->solver->loader)
        story_add_calls(finding, part, edge->path, "calls into the loader, and waits for its lock");
    else
        story_add_take(finding, part, edge->path, edge->subject, ", or waits for it");
}

static Claim claim_of_edge(Engine *engine, const Effect *edge)
{
    Claim claim = claim_of(edge);
    claim.evidence = EVIDENCE_AT_ONCE | edge_hold_evidence(engine, edge);
    if (edge_is_under_loader(engine, edge))
        claim.effect.held = (Hold){0};
    return claim;
}

static const Look *look_at_edge(Judge *judge, const char *cause, const Effect *edge, bool is_brief)
{
    Look *look = g_hash_table_lookup(judge->looks, edge);
    if (look)
        return look;
    Claim claim = claim_of_edge(judge->reporter->engine, edge);
    claim.is_brief = is_brief;
    look = g_new(Look, 1);
    *look = look_at(judge->reporter, cause, claim);
    g_hash_table_insert(judge->looks, (void *)edge, look);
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
static const Effect *loudest_edge(const Reporter *reporter, const Cycle *cycle)
{
    const Effect *loudest = cycle->edges[0];
    for (guint i = 1; i < cycle->length; i++)
        if (edge_loudness(reporter, cycle->edges[i]) > edge_loudness(reporter, loudest))
            loudest = cycle->edges[i];
    return loudest;
}

static void report_suspect(Judge *judge, const Suspect *suspect)
{
    Reporter *reporter = judge->reporter;
    const Cycle *cycle = &suspect->cycle;
    g_autofree char *cause = cause_of_cycle(cycle);
    Look look = look_always("whenever two threads are on these paths at once");
    look.evidence = suspect->meeting.evidence;
    for (guint i = 0; i < cycle->length && !look.is_refuted; i++)
        look_add(&look, look_at_edge(judge, cause, cycle->edges[i], suspect->doubt >= HOPELESS));
    const Effect *edge = loudest_edge(reporter, cycle);
    const Trace *at = story_anchor(edge);
    Finding *finding = report(reporter, cause, &look, suspect->rank, at->function, at->op);
    if (!finding)
        return;
    if (finding->verdict != VERDICT_UNPROVEN)
        g_hash_table_add(judge->shown, g_strdup(cause));
    g_autofree char *second = lock_name(edge->subject);
    const char *first = finding_about_lock(reporter, finding, edge->held.lock);
    finding_say(finding, "take the locks in one order everywhere, or release one before taking the next",
                "'%s' is locked while '%s' is held, and another thread can take them in the opposite order%s",
                second, first, cycle->length > 2 ? ", through other locks" : "");
    for (guint i = 0; i < cycle->length; i++)
        add_thread(reporter->engine, finding, cycle->edges[i], &suspect->meeting.routes[i], i);
    if (look.evidence & EVIDENCE_BY_TYPE)
        story_assume(finding,
                     g_strdup("the threads lock the same objects: they are matched by class and field"));
}

static void add_suspect(const Cycle *cycle, void *data)
{
    Judge *judge = data;
    Engine *engine = judge->reporter->engine;
    if (cycle->untried)
        g_array_append_vals(judge->partial, cycle, 1);
    Suspect suspect = {.cycle = *cycle, .meeting = meeting_of(engine, cycle)};
    if (suspect.meeting.is_impossible)
        return;
    Evidence evidence = suspect.meeting.evidence;
    suspect.rank = evidence & EVIDENCE_BY_TYPE ? BY_TYPE_PENALTY : 0;
    for (guint i = 0; i < cycle->length; i++) {
        suspect.rank += effect_cost(cycle->edges[i]);
        evidence |= claim_of_edge(engine, cycle->edges[i]).evidence;
    }
    suspect.doubt = evidence_doubt(evidence);
    g_array_append_val(judge->suspects, suspect);
}

static int compare_suspects(gconstpointer left, gconstpointer right)
{
    const Suspect *a = left;
    const Suspect *b = right;
    return a->doubt != b->doubt ? (int)a->doubt - (int)b->doubt : (a->rank > b->rank) - (a->rank < b->rank);
}

/* Further places matter only to a cycle that those tried have not shown. Each edge is the first of some
 * visit. */
static void note_untried(const Judge *judge)
{
    g_autoptr(GHashTable) noted = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < judge->partial->len; i++) {
        const Cycle *cycle = &g_array_index(judge->partial, Cycle, i);
        g_autofree char *cause = cause_of_cycle(cycle);
        if (!g_hash_table_contains(judge->shown, cause) && g_hash_table_add(noted, (void *)cycle->untried))
            edges_note_untried(judge->reporter->engine, cycle->untried);
    }
}

/* The likeliest come first, while the second look has steps. */
void lock_order(Reporter *reporter)
{
    g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(Suspect));
    g_autoptr(GHashTable) looks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GArray) partial = g_array_new(FALSE, FALSE, sizeof(Cycle));
    g_autoptr(GHashTable) shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Judge judge = {reporter, suspects, looks, partial, shown};
    lock_cycles_visit(reporter->engine, add_suspect, &judge);
    g_array_sort(suspects, compare_suspects);
    for (guint i = 0; i < suspects->len; i++)
        report_suspect(&judge, &g_array_index(suspects, Suspect, i));
    note_untried(&judge);
}
