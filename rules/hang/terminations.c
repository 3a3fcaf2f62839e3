/* A thread in std::terminate. It is the innermost function that may not throw that has ended it. */
#include "rules/hang/matching.h"
#include "rules/hang/stack/signs.h"

static bool ends_in_terminate(const Finding *finding)
{
    static const char *const rules[] = {"throwing-dealloc", "throwing-c-api", "throwing-init",
                                        "joinable-thread", NULL};
    return g_strv_contains(rules, finding->rule);
}

/* To join its own thread throws. */
static bool joins_itself(const Finding *finding, const Reading *reading)
{
    const StoryPart *last = finding->parts->len ? finding->parts->pdata[finding->parts->len - 1] : NULL;
    return finding_is_of(finding, "join-deadlock") && last && !part_has_step(last, STEP_TAKE) &&
           part_ends_on(last, reading);
}

/* The compiler may put the call of std::terminate on any line of such a function. */
static const Finding *finding_of_hop(const Matcher *matcher, const Hop *hop)
{
    bool is_edge = function_has(hop->function, SYMBOL_NOEXCEPT);
    const Finding *found = NULL;
    for (guint i = matcher->findings->len; i-- > 0;) {
        const Finding *finding = matcher->findings->pdata[i];
        if (is_edge && finding_is_of(finding, "throwing-dealloc") &&
            finding_is_at(finding, hop->function, NULL))
            found = finding;
    }
    for (guint i = matcher->findings->len; hop->op && i-- > 0;)
        if (ends_in_terminate(matcher->findings->pdata[i]) &&
            finding_is_at(matcher->findings->pdata[i], hop->function, hop->op))
            found = matcher->findings->pdata[i];
    return found;
}

/* Sets `is_settled` if the frames further out have no part in it. */
static const Finding *finding_of_reading(const Matcher *matcher, const Reading *reading, bool is_uncaught,
                                         bool *is_settled)
{
    for (guint i = 0; i < matcher->findings->len; i++)
        if (joins_itself(matcher->findings->pdata[i], reading))
            return matcher->findings->pdata[i];
    for (guint i = reading ? reading->hop_count : 0; i-- > 0 && !*is_settled;) {
        const Hop *hop = &reading->hops[i];
        *is_settled = function_has(hop->function, SYMBOL_NOEXCEPT) && function_is_project(hop->function);
        if (is_uncaught && !hop->spot && function_has(hop->function, SYMBOL_NOEXCEPT))
            *is_settled = true;
        else if (function_is_project(hop->function) && finding_of_hop(matcher, hop))
            return finding_of_hop(matcher, hop);
    }
    return NULL;
}

static const Finding *finding_from(const Matcher *matcher, const Strand *strand, guint number,
                                   const Reading *reading)
{
    guint signs = span_signs(strand_piece(strand, number)->section.below);
    bool is_uncaught = (signs & SIGN_THROW) && !(signs & SIGN_CATCH);
    bool is_settled = false;
    const Finding *finding = finding_of_reading(matcher, reading, is_uncaught, &is_settled);
    while (!finding && !is_settled && number-- > 0 && strand_piece(strand, number)->section.goal != GOAL_EXIT)
        finding = finding_of_reading(matcher, strand_reading(strand, number), is_uncaught, &is_settled);
    return finding;
}

void match_termination(Matcher *matcher, Strand *strand)
{
    guint number = 0;
    while (number < strand->pieces->len && strand_piece(strand, number)->section.goal != GOAL_TERMINATE)
        number++;
    const GPtrArray *readings = number < strand->pieces->len ? strand_piece(strand, number)->readings : NULL;
    for (guint i = 0; readings && i < readings->len; i++) {
        const Reading *reading = readings->pdata[i];
        const Reading *best = strand->cited[number];
        const Finding *finding =
            best && best->missing < reading->missing ? NULL : finding_from(matcher, strand, number, reading);
        if (!finding)
            continue;
        strand->cited[number] = best ? best : reading;
        matcher_add(matcher, finding, strand, NULL);
    }
}
