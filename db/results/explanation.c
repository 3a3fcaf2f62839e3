#include "db/results/explanation.h"

#include <string.h>

const char *reason_kind_name(ReasonKind kind)
{
    static const char *const names[] = {"suppressed", "baseline",   "rule-off", "unproven",
                                        "refuted",    "blind-spot", "no-path",  "none-seen"};
    return names[kind];
}

const char *mark_name(guint bit)
{
    static const char *const names[MARK_COUNT] = {"exit", "throw", "wait", "lock"};
    return names[bit];
}

static void remark_free(gpointer data)
{
    Remark *remark = data;
    g_free(remark->at.file);
    g_free(remark->function);
    g_free(remark->text);
    g_free(remark->callee);
    g_free(remark);
}

static void reason_free(gpointer data)
{
    Reason *reason = data;
    g_free(reason->rule);
    g_free(reason->text);
    g_free(reason->at.file);
    g_free(reason->test.file);
    g_free(reason->remedy);
    g_free(reason);
}

static void mention_free(gpointer data)
{
    Mention *mention = data;
    g_free(mention->rule);
    g_free(mention->subject);
    g_free(mention->message);
    g_free(mention->at.file);
    g_free(mention);
}

Explanation *explanation_new(ExplainedKind kind, Finding *note)
{
    Explanation *explanation = g_new(Explanation, 1);
    *explanation = (Explanation){.kind = kind,
                                 .note = note,
                                 .remarks = g_ptr_array_new_with_free_func(remark_free),
                                 .mentions = g_ptr_array_new_with_free_func(mention_free),
                                 .reasons = g_ptr_array_new_with_free_func(reason_free)};
    return explanation;
}

void explanation_free(Explanation *explanation)
{
    if (!explanation)
        return;
    finding_free(explanation->note);
    g_ptr_array_unref(explanation->remarks);
    g_ptr_array_unref(explanation->mentions);
    g_ptr_array_unref(explanation->reasons);
    g_free(explanation);
}

static gboolean same_remark(gconstpointer left, gconstpointer right)
{
    const Remark *a = left;
    const Remark *b = right;
    return a->kind == b->kind && a->at.line == b->at.line && g_strcmp0(a->at.file, b->at.file) == 0 &&
           g_str_equal(a->text, b->text);
}

static const char *proof_of(const Reason *reason)
{
    const char *colon = reason->test.file ? g_strrstr(reason->text, ": ") : NULL;
    return colon ? colon : reason->text;
}

/* What cuts a path for two rules, or on the way to two things, is said once. */
static gboolean same_reason(gconstpointer left, gconstpointer right)
{
    const Reason *a = left;
    const Reason *b = right;
    return a->kind == b->kind && location_compare(&a->at, &b->at) == 0 &&
           location_compare(&a->test, &b->test) == 0 && g_str_equal(proof_of(a), proof_of(b));
}

static gboolean same_mention(gconstpointer left, gconstpointer right)
{
    const Mention *a = left;
    const Mention *b = right;
    return a->at.line == b->at.line && location_compare(&a->at, &b->at) == 0 &&
           g_str_equal(a->rule, b->rule) && g_strcmp0(a->subject, b->subject) == 0;
}

static void add_new(GPtrArray *items, gpointer item, GEqualFunc is_same, GDestroyNotify free_item)
{
    if (g_ptr_array_find_with_equal_func(items, item, is_same, NULL))
        free_item(item);
    else
        g_ptr_array_add(items, item);
}

void explanation_add_remark(Explanation *explanation, Remark remark)
{
    add_new(explanation->remarks, g_memdup2(&remark, sizeof remark), same_remark, remark_free);
}

void explanation_add_reason(Explanation *explanation, Reason reason)
{
    add_new(explanation->reasons, g_memdup2(&reason, sizeof reason), same_reason, reason_free);
}

void explanation_add_mention(Explanation *explanation, const Finding *finding)
{
    Mention mention = {.rule = g_strdup(finding->rule),
                       .subject = g_strdup(finding->subject),
                       .message = g_strdup(finding->message),
                       .at = location_copy(&finding->at),
                       .is_silenced = finding->is_silenced};
    add_new(explanation->mentions, g_memdup2(&mention, sizeof mention), same_mention, mention_free);
}

/* The lowest bit is the worst. What one line does stays in the order in which it happens. */
static int compare_remarks(gconstpointer left, gconstpointer right)
{
    const Remark *a = *(const Remark *const *)left;
    const Remark *b = *(const Remark *const *)right;
    if (a->kind != b->kind || a->kind <= REMARK_MODEL)
        return (int)a->kind - (int)b->kind;
    int worse =
        g_bit_nth_lsf(a->marks | 1U << MARK_COUNT, -1) - g_bit_nth_lsf(b->marks | 1U << MARK_COUNT, -1);
    return worse ? worse : location_compare(&a->at, &b->at);
}

static int compare_reasons(gconstpointer left, gconstpointer right)
{
    return (int)(*(const Reason *const *)left)->kind - (int)(*(const Reason *const *)right)->kind;
}

void explanation_sort(Explanation *explanation)
{
    g_ptr_array_sort(explanation->remarks, compare_remarks);
    g_ptr_array_sort(explanation->reasons, compare_reasons);
}

static void move_new(GPtrArray *items, GPtrArray *more, GEqualFunc is_same, GDestroyNotify free_item)
{
    gsize count = 0;
    g_autofree gpointer *moved = g_ptr_array_steal(more, &count);
    for (gsize i = 0; i < count; i++)
        add_new(items, moved[i], is_same, free_item);
}

static void join(Explanation *known, Explanation *other)
{
    move_new(known->remarks, other->remarks, same_remark, remark_free);
    move_new(known->mentions, other->mentions, same_mention, mention_free);
    move_new(known->reasons, other->reasons, same_reason, reason_free);
    known->untold = MAX(known->untold, other->untold);
    known->nests_locks |= other->nests_locks;
    explanation_free(other);
}

static gboolean same_subject(gconstpointer left, gconstpointer right)
{
    const Explanation *a = left;
    const Explanation *b = right;
    return a->kind == b->kind && location_compare(&a->note->at, &b->note->at) == 0 &&
           g_str_equal(a->note->message, b->note->message);
}

void explanations_merge(GPtrArray *explanations, GPtrArray *more)
{
    gsize count = 0;
    g_autofree gpointer *moved = g_ptr_array_steal(more, &count);
    for (gsize i = 0; i < count; i++) {
        guint index = 0;
        if (g_ptr_array_find_with_equal_func(explanations, moved[i], same_subject, &index))
            join(explanations->pdata[index], moved[i]);
        else
            g_ptr_array_add(explanations, moved[i]);
    }
}
