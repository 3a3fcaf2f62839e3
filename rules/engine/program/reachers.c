#include "rules/engine/program/reachers.h"

/* The callers are copied into one array of indices, as each search goes through much of a large graph. */
struct Reachers {
    guint count;      /* of the functions that there were; a later one has no callers */
    guint *firsts;    /* for each, and for the end: where its callers start */
    GArray *callers;  /* guint */
    guint *queue;     /* for one search */
    GHashTable *sets; /* Function * to FunctionSet * */
};

Reachers *reachers_new(const Codebase *codebase)
{
    guint count = codebase->functions->len;
    Reachers *reachers = g_new(Reachers, 1);
    *reachers = (Reachers){count, g_new0(guint, count + 1), g_array_new(FALSE, FALSE, sizeof(guint)),
                           g_new(guint, count + 1), g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (guint i = 0; i < count; i++) {
        FOR_EACH (const Function, caller, ((const Function *)codebase->functions->pdata[i])->callers)
            g_array_append_val(reachers->callers, caller->index);
        reachers->firsts[i + 1] = reachers->callers->len;
    }
    return reachers;
}

void reachers_free(Reachers *reachers)
{
    g_free(reachers->firsts);
    g_array_unref(reachers->callers);
    g_free(reachers->queue);
    g_hash_table_unref(reachers->sets);
    g_free(reachers);
}

FunctionSet *function_set_new(guint limit)
{
    FunctionSet *set = g_malloc0(sizeof *set + (limit / 64 + 1) * sizeof(guint64));
    set->limit = limit;
    return set;
}

guint function_sets_next(const FunctionSet *a, const FunctionSet *b, guint first)
{
    for (guint at = first; at < MIN(a->limit, b->limit); at = (at / 64 + 1) * 64) {
        guint64 both = (a->words[at / 64] & b->words[at / 64]) >> at % 64;
        if (both)
            return at + (guint)__builtin_ctzll(both);
    }
    return G_MAXUINT;
}

bool function_set_add(FunctionSet *set, guint index)
{
    guint64 bit = (guint64)1 << index % 64;
    bool is_new = !(set->words[index / 64] & bit);
    set->words[index / 64] |= bit;
    set->size += is_new;
    return is_new;
}

static FunctionSet *search(const Reachers *reachers, guint target)
{
    FunctionSet *set = function_set_new(MAX(reachers->count, target + 1));
    function_set_add(set, target);
    guint *queue = reachers->queue;
    queue[0] = target;
    for (guint i = 0, length = target < reachers->count; i < length; i++)
        for (guint k = reachers->firsts[queue[i]]; k < reachers->firsts[queue[i] + 1]; k++)
            if (function_set_add(set, g_array_index(reachers->callers, guint, k)))
                queue[length++] = g_array_index(reachers->callers, guint, k);
    return set;
}

const FunctionSet *reachers_of(Reachers *reachers, const Function *target)
{
    FunctionSet *set = g_hash_table_lookup(reachers->sets, target);
    if (!set) {
        set = search(reachers, target->index);
        g_hash_table_insert(reachers->sets, (void *)target, set);
    }
    return set;
}
