#include "analyzer/triage/suppress.h"

#include "analyzer/triage/suppress_scan.h"
#include "db/base/spelling.h"

#define UNUSED_RULE "unused-suppression"
#define FORM "write '" SUPPRESSION_MARKER " RULE: REASON'"

typedef struct {
    const SuppressInput *input;
    Results *results;
    GHashTable *places;   /* the place_key of every finding */
    GHashTable *silenced; /* those that a comment covers */
    bool is_complete;     /* no unit's findings are missing */
} Suppressor;

static char *place_key(const char *file, guint line, const char *rule)
{
    return g_strdup_printf("%s %u %s", rule, line, file);
}

static Level level_of(const Suppressor *suppressor, const char *rule)
{
    for (guint i = 0; suppressor->input->ids[i]; i++)
        if (strcmp(suppressor->input->ids[i], rule) == 0)
            return suppressor->input->levels[i];
    return LEVEL_OFF;
}

/* Takes over `message`. */
static void report(Suppressor *suppressor, const char *file, const Suppression *comment, const char *rule,
                   char *message, const char *help)
{
    Level level = level_of(suppressor, UNUSED_RULE);
    if (level == LEVEL_OFF) {
        g_free(message);
        return;
    }
    Finding *finding = finding_new(UNUSED_RULE, level);
    finding->message = message;
    finding->at = (Location){g_strdup(file), comment->line, comment->column, strlen(SUPPRESSION_MARKER)};
    finding->subject = g_strdup(rule);
    finding->help = g_strdup(help);
    g_ptr_array_add(suppressor->results->findings, finding);
}

static void report_unknown(Suppressor *suppressor, const char *file, const Suppression *comment,
                           const char *rule)
{
    g_autofree char *shown = g_utf8_substring(rule, 0, MIN(g_utf8_strlen(rule, -1), 60));
    report(suppressor, file, comment, shown,
           g_strdup_printf("this suppression names the unknown rule '%s'; the nearest is '%s'", shown,
                           spelling_nearest(shown, suppressor->input->ids)),
           FORM);
}

/* Returns false at an unknown rule: the words after it are more likely prose than rules. */
static bool apply_rule(Suppressor *suppressor, const char *file, const Suppression *comment, const char *rule,
                       bool may_be_unused)
{
    if (!g_strv_contains(suppressor->input->ids, rule)) {
        report_unknown(suppressor, file, comment, rule);
        return false;
    }
    g_autofree char *key = place_key(file, comment->target, rule);
    if (comment->target && g_hash_table_contains(suppressor->places, key))
        g_hash_table_add(suppressor->silenced, g_steal_pointer(&key));
    else if (!may_be_unused && level_of(suppressor, rule) != LEVEL_OFF)
        report(suppressor, file, comment, rule,
               g_strdup_printf("this suppression of '%s' silences nothing", rule),
               "remove it, or move it to the finding's line or the one above");
    return true;
}

static void apply_comment(Suppressor *suppressor, const char *file, const Suppression *comment)
{
    if (comment->fault) {
        report(suppressor, file, comment, NULL,
               g_strdup_printf("this suppression %s, so it silences nothing", comment->fault), FORM);
        return;
    }
    bool may_be_unused =
        !suppressor->is_complete || g_strv_contains((const char *const *)comment->rules, UNUSED_RULE);
    char **rule = comment->rules;
    while (*rule && apply_rule(suppressor, file, comment, *rule, may_be_unused))
        rule++;
}

static GBytes *read_source(const SuppressInput *input, const char *file)
{
    if (input->read)
        return input->read(file, input->read_data);
    g_autofree char *path = g_canonicalize_filename(file, input->root);
    char *text = NULL;
    gsize size = 0;
    return g_file_get_contents(path, &text, &size, NULL) ? g_bytes_new_take(text, size) : NULL;
}

static void apply_file(Suppressor *suppressor, const char *file)
{
    g_autoptr(GBytes) source = read_source(suppressor->input, file);
    if (!source)
        return;
    g_autoptr(GPtrArray) comments =
        suppressions_scan(g_bytes_get_data(source, NULL), g_bytes_get_size(source));
    for (guint i = 0; i < comments->len; i++)
        apply_comment(suppressor, file, comments->pdata[i]);
}

static bool is_complete(const Results *results)
{
    for (guint i = 0; i < results->problems->len; i++) {
        const UnitProblem *problem = results->problems->pdata[i];
        if (problem->kind == UNIT_FAILED || problem->kind == UNIT_UNCHECKED)
            return false;
    }
    return true;
}

/* Notes where the findings are, and returns the files to read: theirs, and those that the caller knows of. */
static GHashTable *survey(Suppressor *suppressor)
{
    GHashTable *files = g_hash_table_new(g_str_hash, g_str_equal);
    const GPtrArray *known = suppressor->input->files;
    for (guint i = 0; known && i < known->len; i++)
        g_hash_table_add(files, known->pdata[i]);
    for (guint i = 0; i < suppressor->results->findings->len; i++) {
        const Finding *finding = suppressor->results->findings->pdata[i];
        if (!finding->at.file || !finding->at.line)
            continue;
        g_hash_table_add(files, finding->at.file);
        g_hash_table_add(suppressor->places, place_key(finding->at.file, finding->at.line, finding->rule));
    }
    return files;
}

static guint remove_silenced(const Suppressor *suppressor, guint count)
{
    GPtrArray *findings = suppressor->results->findings;
    guint before = findings->len;
    for (guint i = count; i-- > 0;) {
        const Finding *finding = findings->pdata[i];
        g_autofree char *key =
            place_key(finding->at.file ? finding->at.file : "", finding->at.line, finding->rule);
        if (g_hash_table_contains(suppressor->silenced, key))
            g_ptr_array_remove_index(findings, i);
    }
    return before - findings->len;
}

guint suppress_apply(Results *results, const SuppressInput *input)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) silenced = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Suppressor suppressor = {input, results, places, silenced, is_complete(results)};
    guint count = results->findings->len;

    g_autoptr(GHashTable) files = survey(&suppressor);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, files);
    for (void *file = NULL; g_hash_table_iter_next(&iterator, &file, NULL);)
        apply_file(&suppressor, file);
    if (results->findings->len == count && g_hash_table_size(silenced) == 0)
        return 0;
    guint removed = remove_silenced(&suppressor, count);
    results_sort(results);
    return removed;
}
