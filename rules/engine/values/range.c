/* Sets of numbers as a few sorted, disjoint intervals. */
#include "rules/engine/values/term.h"

#include <stdlib.h>
#include <string.h>

static const Range everything = {1, {{G_MININT64, G_MAXINT64}}};

typedef struct {
    guint count;
    Interval at[2 * MAX_INTERVALS];
} Intervals;

static const Range *spelled_out(const Range *range)
{
    return range ? range : &everything;
}

/* Intervals are appended in order of their starts. */
static void append(Intervals *list, Interval next)
{
    Interval *last = list->count ? &list->at[list->count - 1] : NULL;
    if (last && (last->high == G_MAXINT64 || next.low <= last->high + 1))
        last->high = MAX(last->high, next.high);
    else
        list->at[list->count++] = next;
}

static guint64 gap_after(const Intervals *list, guint index)
{
    return (guint64)list->at[index + 1].low - (guint64)list->at[index].high;
}

static void close_smallest_gap(Intervals *list)
{
    guint best = 0;
    for (guint i = 1; i + 1 < list->count; i++)
        best = gap_after(list, i) < gap_after(list, best) ? i : best;
    list->at[best].high = list->at[best + 1].high;
    for (guint i = best + 1; i + 1 < list->count; i++)
        list->at[i] = list->at[i + 1];
    list->count--;
}

static bool lists(const Range *range, const Intervals *list)
{
    bool is_same = range->count == list->count;
    for (guint i = 0; i < list->count && is_same; i++)
        is_same = range->at[i].low == list->at[i].low && range->at[i].high == list->at[i].high;
    return is_same;
}

static const Range *add_range(Terms *terms, const Intervals *list, guint64 key)
{
    Range *range = ARENA_NEW(terms->arena, Range, 1);
    range->count = list->count;
    memcpy(range->at, list->at, list->count * sizeof(Interval));
    return *key_map_slot(&terms->ranges, key) = range;
}

/* Ranges whose keys collide take the keys that follow. */
static inline const Range *intern(Terms *terms, Intervals *list)
{
    while (list->count > MAX_INTERVALS)
        close_smallest_gap(list);
    if (lists(&everything, list))
        return NULL;
    guint64 key = 0;
    for (guint i = 0; i < list->count; i++)
        key = hash_mix(hash_mix(key, (guint64)list->at[i].low), (guint64)list->at[i].high);
    for (;; key++) {
        const Range *known = key_map_find(&terms->ranges, key);
        if (!known || lists(known, list))
            return known ? known : add_range(terms, list, key);
    }
}

const Range *range_like(Terms *terms, const Range *like)
{
    Intervals list = {.count = (guint)like->count};
    memcpy(list.at, like->at, sizeof like->at);
    return intern(terms, &list);
}

const Range *range_between(Terms *terms, gint64 low, gint64 high)
{
    return intern(terms, &(Intervals){1, {{low, high}}});
}

const Range *range_compared(Terms *terms, Operator op, gint64 number)
{
    if (op >= OPERATOR_UNSIGNED_LT) {
        const Range *ordered =
            range_compared(terms, op - OPERATOR_UNSIGNED_LT + OPERATOR_LT, number ^ G_MININT64);
        return range_wrapped(terms, ordered, G_MININT64, 64);
    }
    Intervals list = {0};
    if ((op == OPERATOR_NE || op == OPERATOR_LT || op == OPERATOR_LE) && number > G_MININT64)
        append(&list, (Interval){G_MININT64, number - 1});
    if (op == OPERATOR_EQ || op == OPERATOR_LE || op == OPERATOR_GE)
        append(&list, (Interval){number, number});
    if ((op == OPERATOR_NE || op == OPERATOR_GT || op == OPERATOR_GE) && number < G_MAXINT64)
        append(&list, (Interval){number + 1, G_MAXINT64});
    return intern(terms, &list);
}

const Range *range_meet(Terms *terms, const Range *a, const Range *b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    Intervals list = {0};
    for (guint i = 0, k = 0; i < a->count && k < b->count;) {
        Interval both = {MAX(a->at[i].low, b->at[k].low), MIN(a->at[i].high, b->at[k].high)};
        if (both.low <= both.high)
            append(&list, both);
        if (a->at[i].high < b->at[k].high)
            i++;
        else
            k++;
    }
    return intern(terms, &list);
}

const Range *range_join(Terms *terms, const Range *a, const Range *b)
{
    if (!a || !b || a == b)
        return a == b ? a : NULL;
    Intervals list = {0};
    for (guint i = 0, k = 0; i < a->count || k < b->count;) {
        bool a_is_next = k == b->count || (i < a->count && a->at[i].low < b->at[k].low);
        append(&list, a_is_next ? a->at[i++] : b->at[k++]);
    }
    return intern(terms, &list);
}

static Interval limits(Width width)
{
    if (ABS(width) == 64)
        return everything.at[0];
    gint64 high = G_MAXINT64 >> (63 - ABS(width) + (width < 0));
    return (Interval){width < 0 ? -high - 1 : 0, high};
}

const Range *range_of_width(Terms *terms, Width width)
{
    return intern(terms, &(Intervals){1, {limits(width)}});
}

static gint64 move_bound(gint64 bound, gint64 offset)
{
    gint64 moved;
    if (!__builtin_add_overflow(bound, offset, &moved))
        return moved;
    return offset < 0 ? G_MININT64 : G_MAXINT64;
}

/* An open end stays open, so that the two sides of a test still add up to everything. */
const Range *range_moved(Terms *terms, const Range *range, gint64 offset)
{
    Intervals list = {0};
    for (guint i = 0; range && i < range->count; i++) {
        Interval at = range->at[i];
        append(&list, (Interval){at.low == G_MININT64 ? at.low : move_bound(at.low, offset),
                                 at.high == G_MAXINT64 ? at.high : move_bound(at.high, offset)});
    }
    return range ? intern(terms, &list) : NULL;
}

static int compare_starts(const void *left, const void *right)
{
    gint64 a = ((const Interval *)left)->low;
    gint64 b = ((const Interval *)right)->low;
    return (a > b) - (a < b);
}

const Range *range_wrapped(Terms *terms, const Range *range, gint64 offset, Width width)
{
    Interval type = limits(width);
    Intervals pieces = {0};
    range = spelled_out(range);
    for (guint i = 0; i < range->count; i++) {
        Interval at = range->at[i];
        if ((guint64)at.high - (guint64)at.low >= (guint64)type.high - (guint64)type.low)
            return range_of_width(terms, width);
        gint64 low = operator_apply(OPERATOR_CAST, operator_apply(OPERATOR_ADD, at.low, offset), width);
        gint64 high = operator_apply(OPERATOR_CAST, operator_apply(OPERATOR_ADD, at.high, offset), width);
        if (low > high)
            pieces.at[pieces.count++] = (Interval){type.low, high};
        pieces.at[pieces.count++] = (Interval){low, low > high ? type.high : high};
    }
    qsort(pieces.at, pieces.count, sizeof(Interval), compare_starts);
    Intervals list = {0};
    for (guint i = 0; i < pieces.count; i++)
        append(&list, pieces.at[i]);
    return intern(terms, &list);
}

bool range_is_empty(const Range *range)
{
    return range && !range->count;
}

bool range_overlaps(const Range *a, const Range *b)
{
    a = spelled_out(a);
    b = spelled_out(b);
    for (guint i = 0; i < a->count; i++)
        for (guint k = 0; k < b->count; k++)
            if (a->at[i].low <= b->at[k].high && b->at[k].low <= a->at[i].high)
                return true;
    return false;
}

bool range_includes(const Range *outer, const Range *inner)
{
    if (!outer || !inner || outer == inner)
        return !outer || outer == inner;
    for (guint i = 0, k = 0; i < inner->count; i++) {
        while (k < outer->count && outer->at[k].high < inner->at[i].high)
            k++;
        if (k == outer->count || outer->at[k].low > inner->at[i].low)
            return false;
    }
    return true;
}

bool range_has(const Range *range, gint64 number)
{
    return range_overlaps(range, &(Range){1, {{number, number}}});
}

bool range_is_single(const Range *range, gint64 *number)
{
    if (!range || range->count != 1 || range->at[0].low != range->at[0].high)
        return false;
    *number = range->at[0].low;
    return true;
}
