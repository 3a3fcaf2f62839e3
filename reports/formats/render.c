#include "reports/formats/render.h"

#include "db/base/error.h"
#include "reports/escape/defuse.h"
#include "reports/formats/formats.h"

#include <string.h>

static const struct {
    const char *name;
    void (*write)(GString *out, const Report *report, Sources *sources);
    void (*defuse)(GString *out); /* NULL where the writer does that part by part */
    bool follows_cwd; /* the others are read elsewhere, so their paths stay relative to the root */
} formats[] = {
    [FORMAT_TEXT] = {"text", write_text, defuse_text, true},
    [FORMAT_SARIF] = {"sarif", write_sarif, defuse_json, false},
    [FORMAT_JSON] = {"json", write_json, defuse_json, false},
    [FORMAT_GITHUB] = {"github", write_github, NULL, false},
    [FORMAT_GITLAB] = {"gitlab", write_gitlab, defuse_json, false},
    [FORMAT_HTML] = {"html", write_html, NULL, false},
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
    if (formats[format].defuse)
        formats[format].defuse(out);
    return out;
}
