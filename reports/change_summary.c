#include "reports/change_summary.h"

#include "reports/escape/printable.h"
#include "reports/story.h"

enum { MOST_LISTED = 10 };

static char *fixed_line(const Report *report, const Finding *finding)
{
    GString *line = g_string_new("  ");
    if (finding->at.file) {
        append_place(line, report, &finding->at);
        g_string_append(line, ": ");
    }
    append_printable(line, finding->message ? finding->message : "");
    g_string_append_printf(line, " [%s]", finding->rule);
    return g_string_free(line, FALSE);
}

static void add_fixed(GPtrArray *lines, const Report *report)
{
    const GPtrArray *fixed = report->change.fixed;
    if (fixed->len)
        g_ptr_array_add(
            lines, g_strdup_printf("The change fixed %u finding%s:", fixed->len, fixed->len == 1 ? "" : "s"));
    for (guint i = 0; i < MIN(fixed->len, MOST_LISTED); i++)
        g_ptr_array_add(lines, fixed_line(report, fixed->pdata[i]));
    if (fixed->len > MOST_LISTED)
        g_ptr_array_add(lines,
                        g_strdup_printf("  %u more, which --format json lists", fixed->len - MOST_LISTED));
}

GPtrArray *change_summary_lines(const Report *report)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    if (!report->change.fixed)
        return lines;
    add_fixed(lines, report);
    for (guint i = 0; i < report->change.notes->len; i++)
        g_ptr_array_add(lines, story_sentence(report, report->change.notes->pdata[i]));
    return lines;
}

static json_t *text_json(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

static json_t *fixed_json(const Finding *finding)
{
    return json_pack("{so so so so si so so so}", "rule", text_json(finding->rule), "level",
                     text_json(level_name(finding->level)), "message", text_json(finding->message), "file",
                     text_json(finding->at.file), "line", (int)finding->at.line, "function",
                     text_json(finding->function), "subject", text_json(finding->subject), "fingerprint",
                     text_json(finding->fingerprint));
}

json_t *change_summary_json(const Report *report)
{
    const ReportedChange *change = &report->change;
    if (!change->fixed)
        return json_null();
    json_t *fixed = json_array();
    for (guint i = 0; i < change->fixed->len; i++)
        json_array_append_new(fixed, fixed_json(change->fixed->pdata[i]));
    json_t *notes = json_array();
    for (guint i = 0; i < change->notes->len; i++)
        json_array_append_new(notes, text_json(change->notes->pdata[i]));
    return json_pack("{so si si so so}", "base", text_json(change->base), "old", (int)change->old_count,
                     "uncompared", (int)change->uncompared_count, "fixed", fixed, "notes", notes);
}
