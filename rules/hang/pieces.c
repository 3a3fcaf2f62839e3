#include "rules/hang/pieces.h"

#include "rules/engine/graph/graph.h"
#include "rules/hang/stack/nearness.h"
#include "rules/hang/stack/signs.h"

#include <string.h>

/* What it counts against the first stop that the runtime calls it, if it is not known to. */
enum { UNREGISTERED = 3 };

static void piece_free(gpointer data)
{
    g_ptr_array_unref(((Piece *)data)->readings);
    g_free(data);
}

/* A template of the system's that a lambda was inlined into has that lambda among its arguments. */
static bool is_mentioned(Span span, const Function *function)
{
    const char *name = function->sym->symbol.name;
    const char *lambda = strstr(name, "::(lambda)");
    g_autofree char *outer = lambda ? g_strndup(name, (gsize)(lambda - name)) : NULL;
    const char *wanted = outer                  ? last_name(outer)
                         : function->sym->owner ? sym_short_name(function->sym->owner)
                                                : NULL;
    for (guint i = 0; wanted && i < span.count; i++)
        if (span.at[i].frame->function && strstr(span.at[i].frame->function, wanted))
            return true;
    return false;
}

/* With no stop to go by, a function is tried only where its frame can be missing. */
static bool may_have_no_frame(const Section *section, const Function *function)
{
    if (!(span_signs(section->above) & SIGN_THREAD) || (span_signs(section->above) & SIGN_EXIT))
        return true;
    return is_mentioned(section->above, function) || is_mentioned(section->below, function);
}

/* Walks from what the runtime may have called. Returns whether that is the first stop itself. */
static bool walk_from_root(Walk *walk, Function *root, const Term *object)
{
    const Section *section = &walk->piece->section;
    bool is_stop = section->stop_count && list_contains(section->stops[0]->functions, root);
    for (guint i = 0; i < root->target_count; i++)
        is_stop |= walk_from_root(walk, root->targets[i], object);
    if (root->kind != FUNCTION_BODY)
        return is_stop;
    guint own = !is_stop && function_is_project(root);
    bool leads = section->stop_count
                     ? nearness_of(walker_nearness(walk->walker, section->stops[0]->functions), root) <=
                           walk->max_hidden
                     : section->goal == GOAL_RETURN || (may_have_no_frame(section, root) &&
                                                        goal_may_lie_in(walk, root, walk->max_hidden));
    if (leads)
        walk_from(walk, root, object,
                  (Progress){.passed = is_stop, .is_shown = is_stop, .hidden = own, .missing = own});
    return is_stop;
}

static bool walk_from_role(Walk *walk, Role role)
{
    const GPtrArray *registrations = walk->walker->engine->roles[role];
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    bool has_stop = false;
    for (guint i = 0; i < registrations->len; i++) {
        Function *code = ((const Registration *)registrations->pdata[i])->code;
        has_stop |= g_hash_table_add(seen, code) && walk_from_root(walk, code, NULL);
    }
    return has_stop;
}

static bool walk_from_each(Walk *walk, const GPtrArray *functions)
{
    bool has_stop = false;
    for (guint i = 0; i < functions->len; i++)
        has_stop |= walk_from_root(walk, functions->pdata[i], NULL);
    return has_stop;
}

/* The innermost frame that starts code says which kind. */
static guint starter_of(Span above)
{
    enum {
        STARTERS = SIGN_THREAD | SIGN_EXIT | SIGN_FINALISERS | SIGN_INITIALISERS | SIGN_SIGNAL | SIGN_DEBUGGER
    };
    for (guint i = above.count; i-- > 0;)
        if (above.at[i].signs & STARTERS)
            return span_starts_foreign((Span){above.at + i + 1, above.count - i - 1}) ? 0 : above.at[i].signs;
    return span_signs(above) & SIGN_LOADER;
}

static bool walk_from_roots(Walk *walk)
{
    const Engine *engine = walk->walker->engine;
    guint starter = starter_of(walk->piece->section.above);
    bool has_stop = walk->piece->section.goal == GOAL_RETURN && walk_from_each(walk, engine->mains);
    for (guint i = 0; (starter & (SIGN_EXIT | SIGN_FINALISERS | SIGN_LOADER)) && i < engine->handlers->len;
         i++) {
        const ExitHandler *handler = engine->handlers->pdata[i];
        has_stop |= walk_from_root(walk, handler->code, handler->bound->object);
    }
    has_stop |= (starter & SIGN_FINALISERS) && walk_from_role(walk, ROLE_KEY_DESTRUCTOR);
    has_stop |= (starter & (SIGN_INITIALISERS | SIGN_LOADER)) && walk_from_each(walk, engine->initialisers);
    has_stop |= (starter & SIGN_SIGNAL) && walk_from_role(walk, ROLE_SIGNAL);
    has_stop |= (starter & SIGN_THREAD) && walk_from_role(walk, ROLE_THREAD);
    return ((starter & SIGN_THREAD) && walk_from_role(walk, ROLE_TASK)) || has_stop;
}

static bool has_lines(const Section *section)
{
    for (guint i = 0; i < section->stop_count; i++)
        if (!section->stops[i]->frame->line)
            return false;
    return section->stop_count;
}

/* Returns whether nothing is missing above the first stop. */
static bool walk_from_starts(Walk *walk)
{
    const Section *section = &walk->piece->section;
    bool is_root = walk_from_roots(walk);
    bool is_first = is_root || !starter_of(section->above);
    FOR_EACH (Function, function,
              section->stop_count && !(is_root && walk->piece->readings->len) ? section->stops[0]->functions
                                                                              : NULL)
        walk_from(walk, function, NULL,
                  (Progress){.passed = 1, .is_shown = true, .missing = is_first ? 0 : UNREGISTERED});
    return is_first;
}

/* Looks for short ways first, so that those are not lost when the steps run out. Returns how many stops the
 * best try passed. */
static guint read_piece(Walker *walker, Piece *piece)
{
    static const guint limits[] = {0, 2, MAX_MISSING};
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    Walk walk = {.walker = walker,
                 .piece = piece,
                 .found = found,
                 .least_misfits = G_MAXUINT,
                 .steps_left = WALK_STEPS >> MIN(walker->steps / STEPS_PER_HALVING, MAX_HALVINGS)};
    bool is_exact = false;
    for (gsize i = 0; i < G_N_ELEMENTS(limits) && !is_exact; i++) {
        walk.max_hidden = limits[i];
        is_exact = (walk_from_starts(&walk) || i) && !walk.least_misfits && has_lines(&piece->section);
    }
    walk_finish(&walk);
    return walk.deepest;
}

static Piece *add_piece(GPtrArray *pieces, Section section)
{
    Piece *piece = g_new(Piece, 1);
    *piece = (Piece){.section = section, .readings = g_ptr_array_new()};
    g_ptr_array_add(pieces, piece);
    return piece;
}

/* Leaves the piece its first `count` stops, and returns the others. */
static Section split(Piece *piece, guint count, Goal goal)
{
    Section *first = &piece->section;
    Section rest = *first;
    rest.above = span_between(first->stops[count - 1], first->stops[count]);
    rest.stops += count;
    rest.stop_count -= count;
    first->stop_count = count;
    first->below = rest.above;
    first->goal = goal;
    return rest;
}

/* What stops a replay may be what its callers have told it, so it starts anew there. If that is no help, the
 * graph lacks the call. */
static void read_section(Walker *walker, Section section, GPtrArray *pieces)
{
    for (;;) {
        Piece *piece = add_piece(pieces, section);
        guint passed = read_piece(walker, piece);
        if (piece->readings->len || section.stop_count < 2)
            return;
        section = passed > 1 ? split(piece, passed - 1, GOAL_ENTRY) : split(piece, 1, GOAL_CALL);
        read_piece(walker, piece);
    }
}

static bool can_recur(Walker *walker, const List *functions)
{
    GHashTable *nearness = walker_nearness(walker, functions);
    FOR_EACH (Function, function, functions)
        for (guint site = 0; site < function_site_count(function); site++)
            if (nearness_of(nearness, function->callees[site]) < TOO_FAR ||
                nearness_of(nearness, graph_indirect_callee(walker->engine->codebase, function, site)) <
                    TOO_FAR)
                return true;
    return false;
}

bool spots_are_one_call(Walker *walker, const Spot *outer, const Spot *inner)
{
    if (!outer->is_stop || !inner->is_stop || !list_contains(outer->functions, inner->functions->item))
        return false;
    const char *caller = outer->frame->function;
    bool is_split = strstr(inner->frame->function, ".part.") && !strstr(caller, ".part.");
    return is_split || strstr(caller, "thunk to ") || !can_recur(walker, inner->functions);
}

GPtrArray *pieces_of(Walker *walker, Span stack)
{
    g_autoptr(GArray) sections = sections_of(walker->engine->codebase->arena, stack);
    GPtrArray *pieces = g_ptr_array_new_with_free_func(piece_free);
    for (guint i = 0; i < sections->len; i++)
        read_section(walker, g_array_index(sections, Section, i), pieces);
    return pieces;
}
