/* The JSON of `exitlint why` and `exitlint handlers`: parts of the json format, and the explanations. */
#include "db/base/text.h"
#include "db/results/explanation.h"
#include "reports/formats/formats.h"
#include "reports/formats/render.h"

static json_t *text_json(const char *text)
{
    g_autofree char *valid = text ? text_hide_stray_bytes(text) : NULL;
    return valid ? json_string(valid) : json_null();
}

static json_t *location_json(Sources *sources, const Location *at)
{
    if (!at->file)
        return json_null();
    return json_pack("{so sI sI sI sI}", "file", text_json(at->file), "line", (json_int_t)at->line, "column",
                     (json_int_t)at->column, "width", (json_int_t)at->width, "character",
                     (json_int_t)(at->column ? sources_columns(sources, at).start : 0));
}

static json_t *part_json(Sources *sources, const StoryPart *part)
{
    json_t *steps = json_array();
    for (guint i = 0; i < part->steps->len; i++) {
        const Step *step = part->steps->pdata[i];
        json_array_append_new(steps,
                              json_pack("{so so so ss so so}", "location", location_json(sources, &step->at),
                                        "text", text_json(step->text), "function", text_json(step->function),
                                        "kind", step_kind_name(step->kind), "callee", text_json(step->callee),
                                        "subject", text_json(step->subject)));
    }
    return json_pack("{ss so}", "label", part->label, "steps", steps);
}

static json_t *remark_json(Sources *sources, const Remark *remark)
{
    json_t *marks = json_array();
    for (guint bit = 0; bit < MARK_COUNT; bit++)
        if (remark->marks >> bit & 1)
            json_array_append_new(marks, json_string(mark_name(bit)));
    return json_pack("{so so so so so}", "location", location_json(sources, &remark->at), "function",
                     text_json(remark->function), "text", text_json(remark->text), "callee",
                     text_json(remark->callee), "marks", marks);
}

static json_t *reason_json(Sources *sources, const Reason *reason)
{
    g_auto(Excerpt) words = reason->test.file ? sources_excerpt(sources, &reason->test) : (Excerpt){0};
    json_t *test = reason->test.file
                       ? json_pack("{so so}", "location", location_json(sources, &reason->test), "source",
                                   text_json(words.text ? g_strstrip(words.text) : NULL))
                       : json_null();
    return json_pack("{ss so so so so so}", "kind", reason_kind_name(reason->kind), "rule",
                     text_json(reason->rule), "text", text_json(reason->text), "location",
                     location_json(sources, &reason->at), "test", test, "remedy", text_json(reason->remedy));
}

static void append_to(json_t *object, const char *key, json_t *item)
{
    json_array_append_new(json_object_get(object, key), item);
}

static json_t *explanation_json(Sources *sources, const Explanation *explanation)
{
    static const char *const kinds[] = {"function", "outside-function", "lock"};
    static const char *const lists[] = {
        [REMARK_LINE] = "line",    [REMARK_MODEL] = "models",     [REMARK_CALLER] = "callers",
        [REMARK_TAKER] = "takers", [REMARK_HANDLER] = "handlers", [REMARK_UNDER] = "calls_under"};
    const Finding *note = explanation->note;
    json_t *out =
        json_pack("{ss so so so so sb s[] s[] s[] s[] sb}", "kind", kinds[explanation->kind], "name",
                  text_json(note->function), "signature", text_json(note->signature), "location",
                  location_json(sources, &note->at), "message", text_json(note->message), "quiet",
                  explanation_is_quiet(explanation), "flows", "assumptions", "findings", "reasons",
                  "has_more_reasons", explanation->untold != 0);
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        json_object_set_new(out, lists[i], json_array());
    for (guint i = 0; i < note->parts->len; i++)
        append_to(out, "flows", part_json(sources, note->parts->pdata[i]));
    for (guint i = 0; i < note->assumptions->len; i++)
        append_to(out, "assumptions", text_json(note->assumptions->pdata[i]));
    g_autoptr(GPtrArray) findings = explanation_findings(explanation);
    for (guint i = 0; i < findings->len; i++)
        append_to(out, "findings", text_json(((const Finding *)findings->pdata[i])->fingerprint));
    for (guint i = 0; i < explanation->reasons->len; i++)
        append_to(out, "reasons", reason_json(sources, explanation->reasons->pdata[i]));
    for (guint i = 0; i < explanation->remarks->len; i++) {
        const Remark *remark = explanation->remarks->pdata[i];
        append_to(out, lists[remark->kind], remark_json(sources, remark));
    }
    return out;
}

GString *report_why_json(const Report *report)
{
    g_autoptr(Sources) sources = sources_new(report);
    json_t *answers = json_array();
    for (guint i = 0; i < report->results->explanations->len; i++)
        json_array_append_new(answers, explanation_json(sources, report->results->explanations->pdata[i]));
    GString *out = g_string_new(NULL);
    write_json_with(out, report, sources, "answers", answers, JSON_LACKS_HANDLERS | JSON_LACKS_SPOTS);
    return out;
}

GString *report_handlers_json(const Report *report)
{
    g_autoptr(Sources) sources = sources_new(report);
    GString *out = g_string_new(NULL);
    write_json_with(out, report, sources, "left_out", json_integer(report->results->narrowed_count),
                    JSON_LACKS_FINDINGS | JSON_LACKS_SPOTS);
    return out;
}
