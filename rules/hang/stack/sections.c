#include "rules/hang/stack/sections.h"

#include "rules/hang/stack/signs.h"

/* These have code below them even if it has no frame. */
enum {
    STARTERS = SIGN_EXIT | SIGN_FINALISERS | SIGN_INITIALISERS | SIGN_SIGNAL | SIGN_DEBUGGER | SIGN_THREAD
};
enum { THROWING = SIGN_THROW | SIGN_CATCH, CUTS = STARTERS | SIGN_LOADER | SIGN_TERMINATE | THROWING };

/* A C++ library with no debug information has no name for its std::terminate. */
guint span_signs(Span span)
{
    guint signs = 0;
    for (guint i = 0; i < span.count; i++)
        signs |= span.at[i].signs;
    return signs | ((signs & THROWING) && (signs & SIGN_ABORT) ? SIGN_TERMINATE : 0);
}

Span span_between(const Spot *outer, const Spot *inner)
{
    return (Span){outer + 1, (guint)(inner - outer - 1)};
}

bool span_starts_foreign(Span span)
{
    for (guint i = 0; i < span.count; i++) {
        const Spot *spot = &span.at[i];
        const Function *function = spot->functions ? spot->functions->item : NULL;
        if (spot->mapping == MAPPING_UNKNOWN)
            return true;
        if (spot->signs || (function && function->kind == FUNCTION_OUTSIDE) ||
            frame_is_of_runtime(spot->frame))
            return false;
    }
    return false;
}

bool span_has_mapping(Span span, Mapping mapping)
{
    for (guint i = 0; i < span.count; i++)
        if (span.at[i].mapping == mapping)
            return true;
    return false;
}

/* The frames of a once's routine, if that waits in turn; else all. */
static Span within_once(Span below)
{
    for (guint i = below.count; i-- > 0;) {
        Span rest = {below.at + i + 1, below.count - i - 1};
        if ((below.at[i].signs & SIGN_ONCE) && (span_signs(rest) & (SIGN_JOIN | SIGN_CONDITION)))
            return rest;
    }
    return below;
}

/* The outermost frame that tells is the call that the program made, and the others are its workings. */
static Goal goal_of_wait(Span below)
{
    for (guint i = 0; i < below.count; i++) {
        guint signs = below.at[i].signs;
        if (signs & SIGN_LOADER)
            return GOAL_LOADER;
        if (signs & (SIGN_JOIN | SIGN_CONDITION))
            return signs & SIGN_JOIN ? GOAL_JOIN : GOAL_CONDITION;
        if (signs & SIGN_LOCK)
            return span_signs((Span){below.at + i, below.count - i}) & SIGN_LOADER ? GOAL_LOADER : GOAL_LOCK;
    }
    return GOAL_FUTEX;
}

/* Of the frames at the top of a stack. */
static Goal last_goal(Span below)
{
    guint signs = span_signs(below);
    if (signs & SIGN_TERMINATE)
        return GOAL_TERMINATE;
    if (signs & SIGNS_OF_WAITING)
        return goal_of_wait(within_once(below));
    if (!below.count || (signs & SIGN_PAUSE))
        return GOAL_RUNNING;
    bool has_names = span_has_mapping(below, MAPPING_OUTSIDE) || span_has_mapping(below, MAPPING_UNKNOWN);
    return has_names ? GOAL_CALL : GOAL_UNSEEN;
}

/* Of frames that go on to more code. An interrupted frame is only as far as the frames before the signal. */
static Section ended_by(Section section, Span gap)
{
    guint count = 0;
    while (count < gap.count && !(gap.at[count].signs & (SIGN_SIGNAL | SIGN_DEBUGGER)))
        count++;
    section.below = (Span){gap.at, count};
    guint signs = span_signs(section.below);
    section.goal = signs & SIGN_EXIT                     ? GOAL_EXIT
                   : signs & (SIGN_TERMINATE | THROWING) ? GOAL_TERMINATE
                                                         : GOAL_CALL;
    return section;
}

/* Whether exit is called by the code that called main. */
static bool follows_main(Span gap)
{
    bool has_started = false;
    for (guint i = 0; i < gap.count && !(gap.at[i].signs & SIGN_SIGNAL); i++) {
        const Spot *spot = &gap.at[i];
        if (spot->signs & SIGN_EXIT)
            return has_started;
        bool is_of_program = spot->mapping == MAPPING_UNKNOWN ||
                             (spot->mapping == MAPPING_NO_SYMBOL && !frame_is_of_runtime(spot->frame) &&
                              !(i && (spot[-1].signs & SIGN_MAIN)));
        has_started = (has_started && !is_of_program) || (spot->signs & SIGN_MAIN);
    }
    return false;
}

/* Ends the section at a gap, and starts the next one. */
static void cut(GArray *sections, Section *section, Span gap)
{
    Section ended = section->stop_count ? ended_by(*section, gap) : (Section){.goal = GOAL_RETURN};
    if (section->stop_count || follows_main(gap))
        g_array_append_val(sections, ended);
    *section = (Section){.above = gap, .stops = section->stops + section->stop_count};
}

GArray *sections_of(Arena *arena, Span stack)
{
    GArray *sections = g_array_new(FALSE, FALSE, sizeof(Section));
    Section section = {.stops = ARENA_NEW(arena, const Spot *, stack.count + 1)};
    Span gap = {stack.at, 0};
    for (const Spot *spot = stack.at; spot < stack.at + stack.count; spot++) {
        gap.count += !spot->is_stop;
        if (!spot->is_stop)
            continue;
        if (!section.stop_count || (span_signs(gap) & CUTS))
            cut(sections, &section, gap);
        section.stops[section.stop_count++] = spot;
        gap = (Span){spot + 1, 0};
    }
    guint count = gap.count;
    while (count && !(gap.at[count - 1].signs & STARTERS))
        count--;
    if (count)
        cut(sections, &section, (Span){gap.at, count});
    section.below = (Span){gap.at + count, gap.count - count};
    section.goal = last_goal(section.below);
    return g_array_append_val(sections, section);
}
