/* The HTML report: the page, its style and its script from html/, and the results as data for that script. */
#include "db/results/results_json.h"
#include "reports/escape/defuse.h"
#include "reports/escape/printable.h"
#include "reports/formats/formats.h"
#include "reports/formats/html_data.h"

#include <string.h>

static const char page[] = {
#include "reports/html/report.html.inc"
};
static const char *const styles[] = {
    (const char[]){
#include "reports/html/theme.css.inc"
    },
    (const char[]){
#include "reports/html/layout.css.inc"
    },
    (const char[]){
#include "reports/html/diagram.css.inc"
    },
    (const char[]){
#include "reports/html/map.css.inc"
    },
    (const char[]){
#include "reports/html/source.css.inc"
    },
    NULL,
};
static const char *const scripts[] = {
    (const char[]){
#include "reports/html/common.js.inc"
    },
    (const char[]){
#include "reports/html/links.js.inc"
    },
    (const char[]){
#include "reports/html/source.js.inc"
    },
    (const char[]){
#include "reports/html/markdown.js.inc"
    },
    (const char[]){
#include "reports/html/wires.js.inc"
    },
    (const char[]){
#include "reports/html/steps.js.inc"
    },
    (const char[]){
#include "reports/html/plots.js.inc"
    },
    (const char[]){
#include "reports/html/cycle.js.inc"
    },
    (const char[]){
#include "reports/html/diagram.js.inc"
    },
    (const char[]){
#include "reports/html/ticket.js.inc"
    },
    (const char[]){
#include "reports/html/copy.js.inc"
    },
    (const char[]){
#include "reports/html/places.js.inc"
    },
    (const char[]){
#include "reports/html/detail.js.inc"
    },
    (const char[]){
#include "reports/html/filters.js.inc"
    },
    (const char[]){
#include "reports/html/list.js.inc"
    },
    (const char[]){
#include "reports/html/map_rows.js.inc"
    },
    (const char[]){
#include "reports/html/exit_map.js.inc"
    },
    (const char[]){
#include "reports/html/advice.js.inc"
    },
    (const char[]){
#include "reports/html/coverage.js.inc"
    },
    (const char[]){
#include "reports/html/fixed.js.inc"
    },
    (const char[]){
#include "reports/html/header.js.inc"
    },
    (const char[]){
#include "reports/html/keys.js.inc"
    },
    (const char[]){
#include "reports/html/main.js.inc"
    },
    NULL,
};

typedef struct {
    const char *marker;
    const char *text;
} Slot;

/* Fills the slots, which are in the page's order, in one pass: what is put in is never searched for markers.
 */
static void fill_page(GString *out, const Slot *slots, gsize count)
{
    const char *rest = page;
    for (gsize i = 0; i < count; i++) {
        const char *marker = strstr(rest, slots[i].marker);
        g_assert(marker);
        g_string_append_len(out, rest, marker - rest);
        g_string_append(out, slots[i].text);
        rest = marker + strlen(slots[i].marker);
    }
    g_string_append(out, rest);
}

/* With no "<" in it, the data cannot end its script element. */
static char *embeddable_data(const Report *report, Sources *sources)
{
    g_autoptr(json_t) data = html_data(report, sources);
    g_autoptr(GString) text = g_string_new(NULL);
    append_json(text, data, JSON_COMPACT);
    defuse_json(text);
    g_auto(GStrv) pieces = g_strsplit(text->str, "<", -1);
    return g_strjoinv("\\u003c", pieces);
}

/* The page's security policy lets only the script with this digest run. */
static char *script_digest(const char *script)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize size = sizeof digest;
    g_checksum_update(checksum, (const guchar *)script, -1);
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

void write_html(GString *out, const Report *report, Sources *sources)
{
    g_autoptr(GString) project = g_string_new(NULL);
    append_printable(project, report->project ? report->project : "Report");
    defuse_text(project);
    g_autofree char *title = g_markup_escape_text(project->str, -1);
    g_autofree char *style = g_strjoinv("\n", (char **)styles);
    g_autofree char *script = g_strjoinv("\n", (char **)scripts);
    g_autofree char *digest = script_digest(script);
    g_autofree char *data = embeddable_data(report, sources);
    const Slot slots[] = {
        {"@DIGEST@", digest}, {"@TITLE@", title}, {"@STYLE@", style}, {"@DATA@", data}, {"@SCRIPT@", script},
    };
    fill_page(out, slots, G_N_ELEMENTS(slots));
}
