#include "rules/hang/stack/drift.h"

/* One frame can be anywhere by the compiler's whim. */
enum { QUORUM = 2 };

/* What the frames of one file say. */
typedef struct {
    GHashTable *voters; /* a set of lines */
    GHashTable *votes;  /* an offset to the number of frames that it puts on a call of the next frame */
    int best;
    guint astray; /* frames that are on no such call */
} Poll;

static void poll_free(gpointer data)
{
    g_hash_table_unref(((Poll *)data)->voters);
    g_hash_table_unref(((Poll *)data)->votes);
    g_free(data);
}

static guint votes_for(const Poll *poll, int offset)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(poll->votes, GINT_TO_POINTER(offset)));
}

static void vote(Poll *poll, int offset)
{
    guint count = votes_for(poll, offset) + 1;
    guint to_beat = votes_for(poll, poll->best);
    g_hash_table_insert(poll->votes, GINT_TO_POINTER(offset), GUINT_TO_POINTER(count));
    if (count > to_beat || (count == to_beat && ABS(offset) < ABS(poll->best)))
        poll->best = offset;
}

/* Whether it is the call that the next frames come from, of which a library may have several. */
static bool leads_to(const Function *callee, Span below)
{
    for (guint i = 0; callee && i < below.count; i++) {
        FOR_EACH (const Function, function, below.at[i].functions)
            if (function_can_be(callee, function))
                return true;
        if (below.at[i].functions)
            break;
    }
    return false;
}

static void add_votes(Poll *poll, const Spot *spot, Span below)
{
    g_autoptr(GHashTable) offsets = g_hash_table_new(NULL, NULL);
    FOR_EACH (const Function, function, spot->functions)
        for (guint site = 0; site < function->body.op_count; site++) {
            Place place = function_site(function, site)->place;
            int offset = (int)((gint64)spot->line - place.line);
            if (leads_to(function->callees[site], below) &&
                path_likeness(spot->frame->file, function_file(function, place.file)) &&
                g_hash_table_add(offsets, GINT_TO_POINTER(offset)))
                vote(poll, offset);
        }
    poll->astray += g_hash_table_size(offsets) && !g_hash_table_contains(offsets, GINT_TO_POINTER(0));
}

static void poll_stack(GHashTable *polls, Span stack)
{
    for (guint i = 0; i < stack.count; i++) {
        const Spot *spot = &stack.at[i];
        if (!spot->is_stop || !spot->line)
            continue;
        Poll *poll = g_hash_table_lookup(polls, spot->frame->file);
        if (!poll) {
            poll = g_new(Poll, 1);
            *poll = (Poll){.voters = g_hash_table_new(NULL, NULL), .votes = g_hash_table_new(NULL, NULL)};
            g_hash_table_insert(polls, spot->frame->file, poll);
        }
        if (g_hash_table_add(poll->voters, GUINT_TO_POINTER(spot->line)))
            add_votes(poll, spot, (Span){spot + 1, stack.count - i - 1});
    }
}

static void correct(Spot *spot, const Poll *poll)
{
    guint agreeing = votes_for(poll, poll->best);
    if (poll->best && agreeing >= QUORUM)
        spot->line = (guint)CLAMP((gint64)spot->line - poll->best, 1, G_MAXINT);
    spot->is_line_rough = poll->astray >= QUORUM && agreeing < poll->astray;
}

void drift_correct(const GArray *stacks)
{
    g_autoptr(GHashTable) polls = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, poll_free);
    for (guint i = 0; i < stacks->len; i++)
        poll_stack(polls, g_array_index(stacks, Span, i));
    for (guint i = 0; i < stacks->len; i++) {
        Span stack = g_array_index(stacks, Span, i);
        for (Spot *spot = (Spot *)stack.at; spot < stack.at + stack.count; spot++)
            if (spot->is_stop && spot->line)
                correct(spot, g_hash_table_lookup(polls, spot->frame->file));
    }
}
