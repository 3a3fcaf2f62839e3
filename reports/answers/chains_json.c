#include "db/results/results_json.h"
#include "reports/answers/chains.h"
#include "reports/escape/defuse.h"
#include "reports/escape/printable.h"

#include <stdlib.h>

static json_t *number_or_null(guint number)
{
    return number ? json_integer(number) : json_null();
}

static json_t *node_json(const void *item)
{
    const CallNode *node = item;
    return json_pack("{so so so so so}", "id", number_or_null(node->id), "name", utf8_or_null(node->name),
                     "signature", utf8_or_null(node->signature), "file", utf8_or_null(node->at.file), "line",
                     number_or_null(node->at.line));
}

static json_t *hop_json(const void *item)
{
    const Hop *hop = item;
    return json_pack("{so so sI sI so so so sb si so si}", "caller", utf8_or_null(hop->caller->name),
                     "callee", utf8_or_null(hop->callee->name), "caller_id", (json_int_t)hop->caller->id,
                     "callee_id", (json_int_t)hop->callee->id, "kind", utf8_or_null(hop->kind), "file",
                     utf8_or_null(hop->at.file), "line", number_or_null(hop->at.line), "is_guess",
                     hop->is_guess, "targets", (int)hop->targets, "through", utf8_or_null(hop->through),
                     "other_calls", (int)hop->other_calls);
}

static json_t *unknown_json(const void *item)
{
    const Hop *hop = item;
    return json_pack("{so sI so so so}", "caller", utf8_or_null(hop->caller->name), "caller_id",
                     (json_int_t)hop->caller->id, "file", utf8_or_null(hop->at.file), "line",
                     number_or_null(hop->at.line), "through", utf8_or_null(hop->through));
}

static json_t *gap_json(const void *item)
{
    const UnitProblem *gap = item;
    return json_pack("{so ss so}", "file", utf8_or_null(gap->file), "kind", problem_kind_name(gap->kind),
                     "cause", utf8_or_null(gap->cause));
}

static json_t *list_json(const GPtrArray *items, json_t *(*item_json)(const void *item))
{
    json_t *list = json_array();
    for (guint i = 0; i < items->len; i++)
        json_array_append_new(list, item_json(items->pdata[i]));
    return list;
}

static json_t *chain_json(const void *hops)
{
    return json_pack("{so}", "hops", list_json(hops, hop_json));
}

GString *chains_json(const Report *report, const Chains *chains)
{
    g_autoptr(GPtrArray) gaps = chains_gaps(report);
    g_autoptr(json_t) answer =
        json_pack("{so so sb sb so sI sb so so so}", "from", list_json(chains->from, node_json), "to",
                  list_json(chains->to, node_json), "is_recursion", chains->is_recursion, "is_indirect",
                  chains->is_indirect, "length", number_or_null(chains->length), "count",
                  (json_int_t)chains->count, "is_count_exact", chains->count < G_MAXINT64, "chains",
                  list_json(chains->shown, chain_json), "unknown_calls",
                  list_json(chains->unknown, unknown_json), "incomplete_units", list_json(gaps, gap_json));
    char *text = json_dumps(answer, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    GString *out = g_string_append_c(g_string_new(text), '\n');
    free(text);
    defuse_json(out);
    return out;
}
