#include "reports/report.h"

#include "db/base/error.h"
#include "reports/formats.h"

#include <string.h>

static const struct {
    const char *name;
    void (*write)(GString *out, const Report *report, Sources *sources);
    bool follows_cwd; /* the others are read elsewhere, so their paths stay relative to the root */
} formats[] = {
    [FORMAT_TEXT] = {"text", write_text, true},        [FORMAT_SARIF] = {"sarif", write_sarif, false},
    [FORMAT_JSON] = {"json", write_json, false},       [FORMAT_GITHUB] = {"github", write_github, false},
    [FORMAT_GITLAB] = {"gitlab", write_gitlab, false}, [FORMAT_HTML] = {"html", write_html, false},
};

bool report_format_parse(const char *name, ReportFormat *format, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (strcmp(name, formats[i].name) == 0) {
            *format = (ReportFormat)i;
            return true;
        }
        g_string_append_printf(known, "%s%s", i ? ", " : "", formats[i].name);
    }
    return FAIL(error, "unknown format '%s'; the formats are %s", name, known->str);
}

GString *report_render(const Report *report, ReportFormat format)
{
    Report view = *report;
    if (!formats[format].follows_cwd)
        view.cwd = NULL;
    g_autoptr(Sources) sources = sources_new(&view);
    GString *out = g_string_new(NULL);
    formats[format].write(out, &view, sources);
    return out;
}
