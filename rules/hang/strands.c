#include "rules/hang/strands.h"

#include "rules/hang/pieces.h"
#include "rules/hang/signs.h"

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

static Strand *strand_new(Walker *walker, SpotIndex *index, const StackThread *thread)
{
    Arena *arena = walker->engine->codebase->arena;
    guint count = thread->frames->len;
    Spot *spots = ARENA_NEW(arena, Spot, count);
    for (guint i = 0; i < count; i++)
        spots[i] = spot_of(index, thread->frames->pdata[count - 1 - i]);
    Strand *strand = g_new(Strand, 1);
    *strand = (Strand){.alike = g_ptr_array_new(),
                       .stack = {spots, count},
                       .pieces = pieces_of(walker, (Span){spots, count}),
                       .accounts = g_array_new(FALSE, FALSE, sizeof(Account))};
    strand->cited = ARENA_NEW(arena, const Reading *, strand->pieces->len);
    return strand;
}

GPtrArray *strands_of(Engine *engine, const Backtrace *backtrace)
{
    GPtrArray *strands = g_ptr_array_new_with_free_func(strand_free);
    g_autoptr(GHashTable) by_text = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    SpotIndex *index = spot_index_new(engine->codebase);
    Walker walker;
    walker_begin(&walker, engine);
    for (guint i = 0; i < backtrace->threads->len; i++) {
        StackThread *thread = backtrace->threads->pdata[i];
        g_autofree char *text = text_of(thread);
        Strand *strand = g_hash_table_lookup(by_text, text);
        if (!strand) {
            g_ptr_array_add(strands, strand = strand_new(&walker, index, thread));
            g_hash_table_insert(by_text, g_steal_pointer(&text), strand);
        }
        g_ptr_array_add(strand->alike, thread);
    }
    walker_end(&walker);
    spot_index_free(index);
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
    return reading && reading->awaited.kind ? reading->awaited.kind : kinds[strand_last_piece(strand)->section.goal];
}
