/* Why no exception that passes through a function is reported to leave release code. */
#include "rules/answers/inquiry.h"
#include "rules/views/sources.h"

enum { THROWS_OF_A_RELEASE = 4 };

static const char rule[] = "throwing-dealloc";

static bool is_release(const Desk *desk, const Function *function)
{
    return function->kind == FUNCTION_BODY &&
           (function_has(function, SYMBOL_DESTRUCTOR) || function_is_deallocator(function) ||
            is_release_code(desk->engine, function) || g_hash_table_contains(desk->handlers, function));
}

/* Whether no exception leaves the step's function, which is not the first of the path. */
static bool is_edge(const Lead *lead, const Trace *step)
{
    return step != lead->path && function_has(step->function, SYMBOL_NOEXCEPT) &&
           function_is_project(step->function);
}

static void explain_edge(Inquiry *inquiry, const Lead *lead, const Function *edge, const char *type)
{
    g_autofree char *name = story_name(edge);
    g_autofree char *goal = g_strconcat("the throw of ", type, NULL);
    if (!inquiry_cut(inquiry, rule, lead->path, NULL, goal) && !mention_candidates(inquiry, rule, edge, NULL))
        inquiry_refuted(
            inquiry, rule, lead->path, story_location(edge, NULL),
            g_strdup_printf("%s does not get this far: it would end the process in %s, which is noexcept",
                            type, name));
}

/* Follows the exception from the throw up to `step`. Returns whether it ends on the way, and then says where.
 */
static bool explain_catch(Inquiry *inquiry, const Lead *lead, const Trace *step, const char *type)
{
    if (step->next && explain_catch(inquiry, lead, step->next, type))
        return true;
    Codebase *codebase = inquiry->desk->engine->codebase;
    const Op *clause =
        step->op ? exception_catcher(codebase, step->function, step->op, lead->deed.exception) : NULL;
    if (clause || function_never_throws(step->function)) {
        g_autofree char *name = story_name(step->function);
        inquiry_refuted(inquiry, rule, lead->path, story_location(step->function, clause),
                        g_strdup_printf("%s can be thrown here, but %s %s", type, name,
                                        clause ? "catches it" : "never throws, as its model says"));
        return true;
    }
    if (is_edge(lead, step))
        explain_edge(inquiry, lead, step->function, type);
    return is_edge(lead, step);
}

static void explain_escape(Inquiry *inquiry, const Lead *lead, const char *type)
{
    Function *release = lead->path->function;
    const Trace *own = trace_first_in_project(lead->path);
    g_autofree char *name = story_name(release);
    if (!own || mention_candidates(inquiry, rule, own->function, NULL))
        return;
    if (!engine_effect(inquiry->desk->engine, release, EFFECT_THROW)) {
        const Trace *end = trace_last_in_project(lead->path);
        inquiry_refuted(
            inquiry, rule, lead->path, story_location(end->function, end->op),
            g_strdup_printf("%s does not leave %s: the arguments and tests on the way rule that throw out",
                            type, name));
    } else {
        inquiry_refuted(
            inquiry, rule, lead->path, story_location(release, NULL),
            g_strdup_printf(
                "%s can leave %s, but that is not noexcept, and no caller in sight lets it end the process",
                type, name));
    }
}

static void explain_release(Inquiry *inquiry, Function *release)
{
    Codebase *codebase = inquiry->desk->engine->codebase;
    const GArray *leads =
        sites_leads(inquiry->desk->sites, walk_origin(&inquiry->above, release), DEED_THROW);
    inquiry->out->untold += leads->len - MIN(leads->len, THROWS_OF_A_RELEASE);
    for (guint i = 0; i < MIN(leads->len, THROWS_OF_A_RELEASE) && inquiry_has_room(inquiry); i++) {
        Lead lead = g_array_index(leads, Lead, i);
        lead.path = walk_path(&inquiry->above, codebase, release, lead.path);
        g_autofree char *type = story_exception_name(&(Effect){.exception = lead.deed.exception});
        g_autofree char *goal = g_strconcat("the throw of ", type, NULL);
        if (lead.path->programs != PROGRAMS_NONE && !explain_catch(inquiry, &lead, lead.path, type) &&
            !inquiry_cut(inquiry, rule, lead.path, NULL, goal))
            explain_escape(inquiry, &lead, type);
    }
}

/* Release code that gets to the function only through other release code adds nothing. */
static bool is_nearest_release(const Inquiry *inquiry, Function *function)
{
    if (!is_release(inquiry->desk, function))
        return false;
    while ((function = g_hash_table_lookup(inquiry->above.links, function)))
        if (is_release(inquiry->desk, function))
            return false;
    return true;
}

/* The first throw that leaves the function, or else where the nearest one ends. */
static void explain_outside_release(Inquiry *inquiry, Function *function, const Lead *nearest)
{
    const Effect *throw = engine_effect(inquiry->desk->engine, function, EFFECT_THROW);
    g_autofree char *type = story_exception_name(&(Effect){.exception = nearest->deed.exception});
    if (throw || !explain_catch(inquiry, nearest, nearest->path, type))
        inquiry_no_path(inquiry, NULL, throw ? throw->path : nearest->path,
                        g_strdup("this leads to a throw, but nothing calls it in release code: a destructor, "
                                 "a deleter or an exit handler"));
}

void explain_throws(Inquiry *inquiry)
{
    const GPtrArray *above = inquiry->above.functions;
    const GArray *throws = sites_leads(inquiry->desk->sites, above->pdata[0], DEED_THROW);
    bool is_in_release = false;
    for (guint i = 0; i < above->len; i++)
        if (is_nearest_release(inquiry, above->pdata[i])) {
            explain_release(inquiry, above->pdata[i]);
            is_in_release = true;
        }
    bool exits = ((const Function *)above->pdata[0])->traits & TRAIT_EXITS;
    if (throws->len && !is_in_release)
        explain_outside_release(inquiry, above->pdata[0], &g_array_index(throws, Lead, 0));
    else if (!throws->len && is_in_release)
        inquiry_no_path(
            inquiry, NULL, NULL,
            g_strdup_printf("it runs in release code, but leads to no throw%s", exits ? "" : " or exit"));
}
