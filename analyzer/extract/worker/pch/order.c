#include "analyzer/extract/worker/pch/order.h"

#include <xxhash.h>

typedef struct {
    guint64 text; /* 0 for a file that is entered again, and adds nothing */
    CXSourceLocation directive;
    guint32 offset; /* of the directive */
} Entry;

struct Order {
    Parse *parse;
    GArray *segments;
    GArray *open;        /* Entry: the files that are being read */
    GHashTable *by_file; /* the GArray of a SourceFile's Entries */
};

struct Ranks {
    const GArray *segments;
    GHashTable *first; /* by text: the index of its first segment, plus 1 */
    guint32 *next;     /* by index: that of the text's next segment, or 0 */
};

bool file_is_read_once(Parse *parse, SourceFile *file)
{
    return !file->includer || file->includer->is_generated ||
           clang_isFileMultipleIncludeGuarded(parse->unit, file->handle) ||
           file_outline(parse, file)->guard != NO_GUARD;
}

static void add_segment(const Order *order, guint64 text, guint32 offset)
{
    if (text)
        g_array_append_val(order->segments, ((Segment){text, offset}));
}

static void close_files(const Order *order, guint depth)
{
    GArray *open = order->open;
    for (; open->len > MAX(depth, 1); g_array_set_size(open, open->len - 1))
        add_segment(order, g_array_index(open, Entry, open->len - 2).text,
                    g_array_index(open, Entry, open->len - 1).offset);
}

static void note_entry(CXFile handle, CXSourceLocation *stack, unsigned depth, CXClientData data)
{
    Order *order = data;
    SourceFile *file = parse_file(order->parse, handle);
    if (!file)
        return;
    close_files(order, depth);
    GArray *entries = g_hash_table_lookup(order->by_file, file);
    if (!entries) {
        entries = g_array_new(false, false, sizeof(Entry));
        g_hash_table_insert(order->by_file, file, entries);
    }
    Entry entry = {entries->len ? 0 : file->key, depth ? stack[0] : clang_getNullLocation(), 0};
    clang_getFileLocation(entry.directive, NULL, NULL, NULL, &entry.offset);
    if (order->open->len > 0 && !file->is_toolchain && !file_is_read_once(order->parse, file)) {
        const guint64 parts[] = {file->key, g_array_index(order->open, Entry, order->open->len - 1).text,
                                 entry.offset};
        entry.text = XXH3_64bits(parts, sizeof parts);
    }
    if (entry.text)
        g_array_append_val(entries, entry);
    g_array_append_val(order->open, entry);
    add_segment(order, entry.text, 0);
}

Order *order_new(Parse *parse)
{
    Order *order = g_new(Order, 1);
    *order =
        (Order){parse, g_array_new(false, false, sizeof(Segment)), g_array_new(false, false, sizeof(Entry)),
                g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    clang_getInclusions(parse->unit, note_entry, order);
    close_files(order, 0);
    return order;
}

void order_free(Order *order)
{
    g_array_unref(order->segments);
    g_array_unref(order->open);
    g_hash_table_unref(order->by_file);
    g_free(order);
}

GArray *order_segments(const Order *order)
{
    return order->segments;
}

guint64 order_text_at(const Order *order, const SourceFile *file, CXSourceLocation location)
{
    const GArray *entries = g_hash_table_lookup(order->by_file, file);
    if (!entries)
        return file->key;
    guint last = entries->len - 1;
    while (last > 0 &&
           !clang_isBeforeInTranslationUnit(g_array_index(entries, Entry, last).directive, location))
        last--;
    return g_array_index(entries, Entry, last).text;
}

Ranks *ranks_new(const GArray *segments)
{
    Ranks *ranks = g_new(Ranks, 1);
    *ranks = (Ranks){segments, g_hash_table_new(g_int64_hash, g_int64_equal), g_new0(guint32, segments->len)};
    for (guint i = segments->len; i > 0; i--) {
        guint64 *text = &g_array_index(segments, Segment, i - 1).text;
        guint later = GPOINTER_TO_UINT(g_hash_table_lookup(ranks->first, text));
        ranks->next[i - 1] = later ? later - 1 : 0;
        g_hash_table_insert(ranks->first, text, GUINT_TO_POINTER(i));
    }
    return ranks;
}

void ranks_free(Ranks *ranks)
{
    g_hash_table_unref(ranks->first);
    g_free(ranks->next);
    g_free(ranks);
}

guint32 ranks_find(const Ranks *ranks, guint64 text, guint32 offset)
{
    guint32 rank = GPOINTER_TO_UINT(g_hash_table_lookup(ranks->first, &text));
    if (rank-- == 0)
        return NO_RANK;
    while (ranks->next[rank] && g_array_index(ranks->segments, Segment, ranks->next[rank]).offset <= offset)
        rank = ranks->next[rank];
    return rank;
}
