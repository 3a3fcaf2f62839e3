#include "reports/findings.h"

GPtrArray *findings_by_cause(const GPtrArray *findings)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < findings->len; i++) {
        Finding *finding = findings->pdata[i];
        g_autofree char *key = finding->cause ? g_strconcat(finding->rule, " ", finding->cause, NULL) : NULL;
        GPtrArray *group = key ? g_hash_table_lookup(by_key, key) : NULL;
        if (!group) {
            group = g_ptr_array_new();
            g_ptr_array_add(groups, group);
            if (key)
                g_hash_table_insert(by_key, g_steal_pointer(&key), group);
        }
        g_ptr_array_add(group, finding);
    }
    return groups;
}

bool finding_is_accepted(const Report *report, const Finding *finding)
{
    return report->has_baseline && finding->in_baseline;
}

GPtrArray *findings_new_then_accepted(const Report *report)
{
    const GPtrArray *findings = report->results->findings;
    GPtrArray *fresh = g_ptr_array_new();
    GPtrArray *accepted = g_ptr_array_new();
    for (guint i = 0; i < findings->len; i++)
        g_ptr_array_add(finding_is_accepted(report, findings->pdata[i]) ? accepted : fresh,
                        findings->pdata[i]);
    g_ptr_array_extend_and_steal(fresh, accepted);
    return fresh;
}

GPtrArray *findings_with_withheld(const Report *report)
{
    GPtrArray *all = g_ptr_array_new();
    g_ptr_array_extend(all, report->results->findings, NULL, NULL);
    for (guint i = 0; report->withheld && i < report->withheld->len; i++)
        g_ptr_array_add(all, report->withheld->pdata[i]);
    return all;
}

char *finding_id(const Finding *finding)
{
    if (finding->fingerprint)
        return g_strdup(finding->fingerprint);
    g_autofree char *text =
        g_strdup_printf("%s\n%s\n%s:%u:%u", finding->rule, finding->message ? finding->message : "",
                        finding->at.file ? finding->at.file : "", finding->at.line, finding->at.column);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA1, text, -1);
}

const char *finding_shown_fingerprint(const Report *report, const Finding *finding)
{
    return report->can_confirm && report->can_confirm(finding) ? finding->fingerprint : NULL;
}

static bool location_in_project(const Location *at)
{
    return at->file && !g_path_is_absolute(at->file);
}

/* Step *, borrowed: the steps of every part that lie in the project. */
static GPtrArray *project_steps(const Finding *finding)
{
    GPtrArray *found = g_ptr_array_new();
    for (guint i = 0; i < finding->parts->len; i++) {
        const GPtrArray *steps = ((const StoryPart *)finding->parts->pdata[i])->steps;
        for (guint j = 0; j < steps->len; j++)
            if (location_in_project(&((const Step *)steps->pdata[j])->at))
                g_ptr_array_add(found, steps->pdata[j]);
    }
    return found;
}

static bool take_if_changed(const Report *report, Location at, Location *chosen)
{
    if (!location_in_project(&at) || !at.line || !report->is_changed(at.file, at.line, report->data))
        return false;
    *chosen = at;
    return true;
}

static bool find_changed(const Report *report, const Finding *finding, const GPtrArray *steps,
                         Location *chosen)
{
    if (take_if_changed(report, finding->at, chosen))
        return true;
    for (guint i = 0; i < steps->len; i++)
        if (take_if_changed(report, ((const Step *)steps->pdata[i])->at, chosen))
            return true;
    if (take_if_changed(report, finding->subject_at, chosen))
        return true;
    for (guint i = 0; i < steps->len; i++) {
        const Step *step = steps->pdata[i];
        for (guint line = step->first_line; line && line <= step->last_line; line++)
            if (take_if_changed(report, (Location){.file = step->at.file, .line = line}, chosen))
                return true;
    }
    return false;
}

Location finding_annotation(const Report *report, const Finding *finding)
{
    g_autoptr(GPtrArray) steps = project_steps(finding);
    Location chosen = finding->at;
    if (report->is_changed && find_changed(report, finding, steps, &chosen))
        return chosen;
    if (!location_in_project(&chosen) && steps->len)
        return ((const Step *)steps->pdata[0])->at;
    return chosen;
}
