#include "reports/formats/exit_links.h"

#include "db/results/left_out.h"

#include <string.h>

/* A finding, or a place that was left out of them. */
typedef struct {
    ExitLink link;
    const char *held, *taken; /* the lock's names; either may be NULL */
} Candidate;

struct ExitLinks {
    GPtrArray *candidates;
    GHashTable *by_place, *by_function, *by_take; /* a key to a GPtrArray of those */
    const char *last_reason;                      /* for a place with no candidate */
};

typedef enum { LIKE_NOT, LIKE_IN_FIELD, LIKE_IN_PATH, LIKE_IN_NAME } Likeness;

static const Step *last_step_of_kind(const Finding *finding, StepKind kind)
{
    const Step *last = NULL;
    for (guint i = 0; i < finding->parts->len; i++) {
        const GPtrArray *steps = ((const StoryPart *)finding->parts->pdata[i])->steps;
        for (guint k = 0; k < steps->len; k++)
            last = ((const Step *)steps->pdata[k])->kind == kind ? steps->pdata[k] : last;
    }
    return last;
}

static char *place_key(const Location *at)
{
    return g_strdup_printf("%u:%u:%s", at->line, at->column, at->file ? at->file : "");
}

static char *function_key(const Location *at, const char *function)
{
    return g_strdup_printf("%s\n%s", function ? function : "", at->file ? at->file : "");
}

static char *take_key(const Location *handler_at, const char *lock)
{
    g_autofree char *place = place_key(handler_at);
    return g_strdup_printf("%s\n%s", lock, place);
}

static GHashTable *table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
}

/* Takes the key. */
static void file_under(GHashTable *table, char *key, Candidate *candidate)
{
    GPtrArray *list = g_hash_table_lookup(table, key);
    if (list)
        g_free(key);
    else
        g_hash_table_insert(table, key, list = g_ptr_array_new());
    g_ptr_array_add(list, candidate);
}

static void add_place(ExitLinks *links, Candidate *candidate, const Location *at, const char *function)
{
    file_under(links->by_place, place_key(at), candidate);
    if (function)
        file_under(links->by_function, function_key(at, function), candidate);
}

static Candidate *add_candidate(ExitLinks *links, Candidate candidate)
{
    Candidate *copy = g_new(Candidate, 1);
    *copy = candidate;
    g_ptr_array_add(links->candidates, copy);
    return copy;
}

/* The second rule tells it when the first cannot show that a handler takes this very lock. */
static bool tells_of_exit_under_lock(const Finding *finding)
{
    return g_str_equal(finding->rule, EXIT_MAP_RULE) || g_str_equal(finding->rule, "exit-under-lock");
}

static void add_finding(ExitLinks *links, const Finding *finding)
{
    const Step *take = last_step_of_kind(finding, STEP_TAKE);
    Candidate *candidate = add_candidate(
        links, (Candidate){{.finding = finding}, finding->subject, take ? take->subject : NULL});
    const Step *handler = last_step_of_kind(finding, STEP_HANDLER);
    if (handler && candidate->taken)
        file_under(links->by_take, take_key(&handler->at, candidate->taken), candidate);
    add_place(links, candidate, &finding->at, finding->function);
    for (guint i = 0; i < finding->other_places->len; i++) {
        const Step *place = finding->other_places->pdata[i];
        add_place(links, candidate, &place->at, place->function);
    }
}

static const char *last_reason(const Report *report)
{
    const Results *results = report->results;
    if (g_ptr_array_find_with_equal_func(results->rules_off, EXIT_MAP_RULE, g_str_equal, NULL))
        return "the rule " EXIT_MAP_RULE " is off";
    if (report->trial)
        return "this report has only the findings that were tried";
    if (!results->has_survey)
        return "the older release that stored these results did not record why";
    return "a closer look ruled this deadlock out";
}

ExitLinks *exit_links_new(const Report *report, const GPtrArray *findings)
{
    ExitLinks *links = g_new(ExitLinks, 1);
    *links = (ExitLinks){g_ptr_array_new_with_free_func(g_free), table_new(), table_new(), table_new(),
                         last_reason(report)};
    for (guint i = 0; i < findings->len; i++)
        if (tells_of_exit_under_lock(findings->pdata[i]))
            add_finding(links, findings->pdata[i]);
    for (guint i = 0; i < report->results->left_out->len; i++) {
        const LeftOut *place = report->results->left_out->pdata[i];
        add_place(links, add_candidate(links, (Candidate){{.reason = place->reason}, place->lock, NULL}),
                  &place->at, place->function);
    }
    return links;
}

void exit_links_free(ExitLinks *links)
{
    g_ptr_array_unref(links->candidates);
    g_hash_table_unref(links->by_place);
    g_hash_table_unref(links->by_function);
    g_hash_table_unref(links->by_take);
    g_free(links);
}

/* "ns::pools[2]->guard.mutex" becomes ".pools.guard.mutex". */
static GString *path_of(const char *lock)
{
    const char *scope = g_strrstr(lock, "::");
    GString *path = g_string_new(".");
    for (const char *at = scope ? scope + 2 : lock; *at; at++) {
        if (*at == '[' && strchr(at, ']'))
            at = strchr(at, ']');
        else if (*at != '-')
            g_string_append_c(path, *at == '>' ? '.' : *at);
    }
    return path;
}

static Likeness likeness(const char *a, const char *b)
{
    if (!a || !b)
        return LIKE_NOT;
    if (g_str_equal(a, b))
        return LIKE_IN_NAME;
    g_autoptr(GString) left = path_of(a);
    g_autoptr(GString) right = path_of(b);
    if (g_str_has_suffix(left->str, right->str) || g_str_has_suffix(right->str, left->str))
        return LIKE_IN_PATH;
    return g_str_has_suffix(left->str, strrchr(right->str, '.')) ? LIKE_IN_FIELD : LIKE_NOT;
}

/* 0 if it is about another lock. The same lock counts most, then a finding that stands, then the same place,
 * then the same name, and then the map's own rule. */
static guint merit(const Candidate *candidate, const char *lock, bool is_at_place)
{
    Likeness held = likeness(candidate->held, lock);
    Likeness taken = likeness(candidate->taken, lock);
    Likeness like = MAX(held, taken);
    if (like < (is_at_place ? LIKE_IN_FIELD : LIKE_IN_PATH))
        return 0;
    const Finding *finding = candidate->link.finding;
    bool stands = finding && finding->verdict != VERDICT_UNPROVEN;
    bool is_own = !finding || g_str_equal(finding->rule, EXIT_MAP_RULE);
    return 16 * (like >= LIKE_IN_PATH) + 8 * stands + 4 * is_at_place + 2 * (like == LIKE_IN_NAME) + is_own;
}

static const GPtrArray *candidates_at(const ExitLinks *links, const Step *exit)
{
    g_autofree char *key = place_key(&exit->at);
    return g_hash_table_lookup(links->by_place, key);
}

/* `placed` has the candidates at any of the lock's exits. Those are not for another hold in their function.
 */
static ExitLink link_of(const ExitLinks *links, const char *lock, const Step *exit, GHashTable *placed)
{
    g_autofree char *key = function_key(&exit->at, exit->function);
    const GPtrArray *lists[] = {candidates_at(links, exit), g_hash_table_lookup(links->by_function, key)};
    ExitLink best = {.reason = links->last_reason};
    guint most = 0;
    for (gsize list = 0; list < G_N_ELEMENTS(lists); list++) {
        bool is_at_place = list == 0;
        for (guint i = 0; lists[list] && i < lists[list]->len; i++) {
            const Candidate *candidate = lists[list]->pdata[i];
            bool is_free = is_at_place || !g_hash_table_contains(placed, candidate);
            guint own = is_free ? merit(candidate, lock, is_at_place) : 0;
            best = own > most ? candidate->link : best;
            most = MAX(most, own);
        }
    }
    return best;
}

static void add_unlinked(const ExitLinks *links, const Handler *handler, const char *lock, GArray *result)
{
    g_autoptr(GHashTable) linked = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < result->len; i++)
        g_hash_table_add(linked, (void *)g_array_index(result, ExitLink, i).finding);
    g_autofree char *key = take_key(&handler->at, lock);
    const GPtrArray *candidates = g_hash_table_lookup(links->by_take, key);
    for (guint i = 0; candidates && i < candidates->len; i++) {
        ExitLink link = ((const Candidate *)candidates->pdata[i])->link;
        if (!g_hash_table_contains(linked, link.finding))
            g_array_append_val(result, link);
    }
}

GArray *exit_links_of(const ExitLinks *links, const Handler *handler, const HandlerLock *lock)
{
    g_autoptr(GHashTable) placed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < lock->exits->len; i++) {
        const GPtrArray *candidates = candidates_at(links, lock->exits->pdata[i]);
        for (guint k = 0; candidates && k < candidates->len; k++)
            g_hash_table_add(placed, candidates->pdata[k]);
    }
    GArray *result = g_array_new(FALSE, FALSE, sizeof(ExitLink));
    for (guint i = 0; i < lock->exits->len; i++) {
        ExitLink link = link_of(links, lock->lock, lock->exits->pdata[i], placed);
        g_array_append_val(result, link);
    }
    add_unlinked(links, handler, lock->lock, result);
    return result;
}

const char *exit_link_other_handler(const Finding *finding, const Handler *handler)
{
    const Step *told = last_step_of_kind(finding, STEP_HANDLER);
    bool has_take = last_step_of_kind(finding, STEP_TAKE);
    return told && has_take && location_compare(&told->at, &handler->at) != 0 ? told->callee : NULL;
}
