/* Finding a run of lines again after an edit. */
#include "analyzer/outcomes/passage.h"
#include "tests/support/testing.h"

/* A letter stands for a line. */
typedef struct {
    const char *name;
    const char *before;
    guint first, last;
    const char *after;
    guint moved; /* where line `first` is then, or 0 if the passage is gone */
} Row;

static const Row rows[] = {
    {"unchanged", "abcd", 2, 3, "abcd", 2},
    {"moved down", "abcd", 2, 3, "xyabcd", 4},
    {"moved up, in a file that is now shorter than its old place", "vwxyzbc", 6, 7, "bc", 1},
    {"edited", "abcd", 2, 3, "abxd", 0},
    {"split", "abcd", 2, 3, "abxcd", 0},
    {"cut off", "abcd", 3, 4, "abc", 0},
    {"emptied", "abcd", 2, 3, "", 0},
    {"edited, where the file had a copy", "abcxybcz", 2, 3, "abdxybcz", 0},
    {"moved further than its copy is", "abcxybcz", 2, 3, "pqrstuabcxybcz", 8},
    {"copied later", "abcd", 2, 3, "xabcdxxxbc", 3},
    {"among equal lines", "aaaa", 2, 2, "baaaa", 3},
    {"past the end, which takes the whole file", "ab", 7, 9, "ax", 0},
};

static Checkout *checkout_of(const char *letters)
{
    Checkout *checkout = checkout_new("/nowhere");
    GString *text = g_string_new(NULL);
    for (; *letters; letters++)
        g_string_append_printf(text, "%c\n", *letters);
    checkout->overlay = overlay_new();
    overlay_put(checkout->overlay, "a.c", (OverlayEntry){OVERLAY_FILE, g_string_free_to_bytes(text)});
    return checkout;
}

static void check(void **state)
{
    const Row *row = *state;
    g_autoptr(Checkout) before = checkout_of(row->before);
    g_autoptr(Checkout) after = checkout_of(row->after);
    g_autoptr(GArray) passages = passages_new();
    passages_add(passages, before, "a.c", row->first, row->last);
    assert_int_equal(passages->len, 1);
    const Passage *passage = &g_array_index(passages, Passage, 0);
    assert_int_equal(passage_find(passage, before), passage->first);
    guint start = passage_find(passage, after);
    assert_int_equal(start ? start + row->first - passage->first : 0, row->moved);
}

int main(void)
{
    return RUN_ROWS(rows, check);
}
