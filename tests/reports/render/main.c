/* Writes stored results in a format, so that the Python tests can choose the findings.
 * Usage: reports_render FORMAT RESULTS.json [baseline]. Sources are read from the current folder. */
#include "db/results/results_json.h"
#include "tests/reports/sample.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = NULL;
    g_autoptr(Results) results = NULL;
    gsize length = 0;
    ReportFormat format = FORMAT_TEXT;
    if (argc >= 3 && report_format_parse(argv[1], &format, &error) &&
        g_file_get_contents(argv[2], &text, &length, &error))
        results = results_from_json(text, length, &error);
    if (!results) {
        g_printerr("%s\n", error ? error->message : "usage: reports_render FORMAT RESULTS.json [baseline]");
        return 2;
    }
    g_autoptr(GPtrArray) rules = sample_rules();
    const Report report = {
        .results = results, .rules = rules, .project = "</title> & co", .has_baseline = argc > 3};
    g_autoptr(GString) out = report_render(&report, format);
    return fwrite(out->str, 1, out->len, stdout) != out->len;
}
