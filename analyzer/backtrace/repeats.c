#include "analyzer/backtrace/repeats.h"

static guint length_of(const StackThread *thread)
{
    return thread->frames->len;
}

/* Those with a heading first, and then the longest. */
static int compare_threads(gconstpointer left, gconstpointer right)
{
    const StackThread *a = *(const StackThread *const *)left;
    const StackThread *b = *(const StackThread *const *)right;
    if (!a->id != !b->id)
        return a->id ? -1 : 1;
    return (length_of(a) < length_of(b)) - (length_of(a) > length_of(b));
}

/* Returns whether any is new. */
static bool add_frames(GHashTable *seen, const StackThread *thread)
{
    bool is_new = false;
    for (guint i = 0; i < length_of(thread); i++) {
        const StackFrame *frame = thread->frames->pdata[i];
        is_new |= g_hash_table_add(seen, g_strdup_printf("#%u %" G_GINT64_MODIFIER "x %u %s", frame->number,
                                                         frame->address, frame->line,
                                                         frame->function ? frame->function : ""));
    }
    return is_new;
}

static bool is_news(GHashTable *seen, const StackThread *thread)
{
    if (!thread->id)
        return add_frames(seen, thread);
    if (!g_hash_table_add(seen, g_strdup_printf("%s %" G_GUINT64_FORMAT, thread->id, thread->system_id)))
        return false;
    add_frames(seen, thread);
    return length_of(thread);
}

void backtrace_drop_repeats(Backtrace *backtrace)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) best_first = g_ptr_array_new();
    gsize count = 0;
    g_autofree StackThread **all = (StackThread **)g_ptr_array_steal(backtrace->threads, &count);
    for (gsize i = count; i-- > 0;)
        g_ptr_array_add(best_first, all[i]);
    g_ptr_array_sort(best_first, compare_threads);
    for (gsize i = 0; i < count; i++)
        if (is_news(seen, best_first->pdata[i]))
            g_hash_table_add(kept, best_first->pdata[i]);
    for (gsize i = 0; i < count; i++)
        if (g_hash_table_contains(kept, all[i]))
            g_ptr_array_add(backtrace->threads, all[i]);
        else
            stack_thread_free(all[i]);
}
