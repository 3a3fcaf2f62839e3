#include "rules/hang/strands.h"

#include "rules/hang/pieces.h"
#include "rules/hang/stack/drift.h"
#include "rules/hang/stack/signs.h"

static void strand_free(gpointer data)
{
    Strand *strand = data;
    g_ptr_array_unref(strand->alike);
    g_ptr_array_unref(strand->pieces);
    g_array_unref(strand->accounts);
    g_free(strand);
}

static char *text_of(const StackThread *thread)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < thread->frames->len; i++) {
        const StackFrame *frame = thread->frames->pdata[i];
        g_string_append_printf(text, "%d %" G_GINT64_MODIFIER "x %u %s %s\n", frame->kind, frame->address,
                               frame->line, frame->function ? frame->function : "",
                               frame->object ? frame->object : "");
    }
    return g_string_free(text, FALSE);
}

/* Unless the next stop is that lambda, it has been inlined, and the template's frame stands for it. */
static void show_lambdas(Spot *spots, guint count)
{
    const Spot *next = NULL;
    for (Spot *spot = spots + count; spot-- > spots;) {
        if (spot->lambdas && !(next && function_has(next->functions->item, SYMBOL_LAMBDA)))
            *spot =
                (Spot){spot->frame, spot->name, MAPPING_PROJECT, .functions = spot->lambdas, .is_stop = true};
        next = spot->is_stop ? spot : next;
    }
}

static Strand *strand_new(Walker *walker, SpotIndex *index, const StackThread *thread)
{
    guint count = thread->frames->len;
    Spot *spots = ARENA_NEW(walker->engine->codebase->arena, Spot, count);
    for (guint i = 0; i < count; i++)
        spots[i] = spot_of(index, thread->frames->pdata[count - 1 - i]);
    show_lambdas(spots, count);
    for (guint i = 0; i + 1 < count; i++)
        spots[i].is_stop &= !spots_are_one_call(walker, &spots[i], &spots[i + 1]);
    Strand *strand = g_new(Strand, 1);
    *strand = (Strand){.alike = g_ptr_array_new(),
                       .stack = {spots, count},
                       .accounts = g_array_new(FALSE, FALSE, sizeof(Account))};
    return strand;
}

static GPtrArray *group_threads(Walker *walker, const Backtrace *backtrace)
{
    GPtrArray *strands = g_ptr_array_new_with_free_func(strand_free);
    g_autoptr(GHashTable) by_text = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    SpotIndex *index = spot_index_new(walker->engine->codebase);
    for (guint i = 0; i < backtrace->threads->len; i++) {
        StackThread *thread = backtrace->threads->pdata[i];
        g_autofree char *text = text_of(thread);
        Strand *strand = g_hash_table_lookup(by_text, text);
        if (!strand) {
            g_ptr_array_add(strands, strand = strand_new(walker, index, thread));
            g_hash_table_insert(by_text, g_steal_pointer(&text), strand);
        }
        g_ptr_array_add(strand->alike, thread);
    }
    spot_index_free(index);
    return strands;
}

/* Reads those that have one of the signs, or with none all that are left. The first get the most steps. */
static void read_strands(Walker *walker, const GPtrArray *strands, guint signs)
{
    for (guint i = 0; i < strands->len; i++) {
        Strand *strand = strands->pdata[i];
        if (strand->pieces || (signs && !(span_signs(strand->stack) & signs)))
            continue;
        strand->pieces = pieces_of(walker, strand->stack);
        strand->cited = ARENA_NEW(walker->engine->codebase->arena, const Reading *, strand->pieces->len);
    }
}

GPtrArray *strands_of(Engine *engine, const Backtrace *backtrace)
{
    Walker walker;
    walker_begin(&walker, engine);
    GPtrArray *strands = group_threads(&walker, backtrace);
    g_autoptr(GArray) stacks = g_array_new(FALSE, FALSE, sizeof(Span));
    for (guint i = 0; i < strands->len; i++)
        g_array_append_val(stacks, ((Strand *)strands->pdata[i])->stack);
    drift_correct(stacks);
    read_strands(&walker, strands, SIGN_EXIT | SIGN_TERMINATE);
    read_strands(&walker, strands, SIGN_LOCK);
    read_strands(&walker, strands, 0);
    walker_end(&walker);
    return strands;
}

const Piece *strand_piece(const Strand *strand, guint index)
{
    return strand->pieces->pdata[index];
}

const Piece *strand_last_piece(const Strand *strand)
{
    return strand_piece(strand, strand->pieces->len - 1);
}

const Reading *strand_reading(const Strand *strand, guint piece)
{
    const GPtrArray *readings = strand_piece(strand, piece)->readings;
    return strand->cited[piece] ? strand->cited[piece] : readings->len ? readings->pdata[0] : NULL;
}

guint strand_signs_from(const Strand *strand, guint first)
{
    guint signs = 0;
    for (guint i = first; i < strand->pieces->len; i++)
        signs |= span_signs(strand_piece(strand, i)->section.above);
    return signs;
}

WaitKind strand_wait_kind(const Strand *strand)
{
    static const WaitKind kinds[GOAL_ENTRY + 1] = {[GOAL_LOCK] = WAIT_LOCK,
                                                   [GOAL_JOIN] = WAIT_JOIN,
                                                   [GOAL_CONDITION] = WAIT_CONDITION,
                                                   [GOAL_FUTEX] = WAIT_UNKNOWN,
                                                   [GOAL_LOADER] = WAIT_LOCK};
    const Reading *reading = strand->account->reading;
    return reading && reading->awaited.kind ? reading->awaited.kind
                                            : kinds[strand_last_piece(strand)->section.goal];
}
