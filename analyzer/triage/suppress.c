#include "analyzer/triage/suppress.h"

#include "analyzer/triage/suppress_scan.h"
#include "db/base/spelling.h"
#include "db/results/left_out.h"

#define UNUSED_RULE "unused-suppression"
#define FORM "write '" SUPPRESSION_MARKER " RULE: REASON'"

typedef struct {
    const SuppressInput *input;
    Results *results;
    GHashTable *places;   /* the place_key of every place of a finding */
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

static bool is_on(const Suppressor *suppressor, const char *rule, const char *file)
{
    const SuppressInput *input = suppressor->input;
    return level_of(suppressor, rule) != LEVEL_OFF &&
           !(input->is_off_in && input->is_off_in(rule, file, input->off_data));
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
    else if (!may_be_unused && is_on(suppressor, rule, file))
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

static GPtrArray *read_comments(const SuppressInput *input, const char *file)
{
    g_autoptr(GBytes) source = read_source(input, file);
    return source ? suppressions_scan(g_bytes_get_data(source, NULL), g_bytes_get_size(source))
                  : g_ptr_array_new();
}

struct Silences {
    GHashTable *keys; /* place_key */
};

static void add_silences(Silences *silences, const SuppressInput *input, const char *file)
{
    g_autoptr(GPtrArray) comments = read_comments(input, file);
    for (guint i = 0; i < comments->len; i++) {
        const Suppression *comment = comments->pdata[i];
        for (char **rule = comment->rules; !comment->fault && *rule && g_strv_contains(input->ids, *rule);
             rule++)
            g_hash_table_add(silences->keys, place_key(file, comment->target, *rule));
    }
}

Silences *silences_read(const SuppressInput *input)
{
    Silences *silences = g_new(Silences, 1);
    silences->keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; input->files && i < input->files->len; i++)
        add_silences(silences, input, input->files->pdata[i]);
    return silences;
}

static bool has_place(GHashTable *keys, const char *rule, const Location *at)
{
    g_autofree char *key =
        at->file && at->line && g_hash_table_size(keys) ? place_key(at->file, at->line, rule) : NULL;
    return key && g_hash_table_contains(keys, key);
}

bool silences_cover(const Silences *silences, const char *rule, const Location *at)
{
    return has_place(silences->keys, rule, at);
}

void silences_free(Silences *silences)
{
    if (!silences)
        return;
    g_hash_table_unref(silences->keys);
    g_free(silences);
}

static void apply_file(Suppressor *suppressor, const char *file)
{
    g_autoptr(GPtrArray) comments = read_comments(suppressor->input, file);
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

static void note_place(Suppressor *suppressor, GHashTable *files, const char *rule, const Location *at)
{
    if (!at->file || !at->line)
        return;
    g_hash_table_add(files, at->file);
    g_hash_table_add(suppressor->places, place_key(at->file, at->line, rule));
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
        note_place(suppressor, files, finding->rule, &finding->at);
        for (guint k = 0; k < finding->other_places->len; k++)
            note_place(suppressor, files, finding->rule,
                       &((const Step *)finding->other_places->pdata[k])->at);
    }
    return files;
}

static const char suppressed[] = "a comment suppresses it";

/* Returns whether there were any. */
static bool drop_other_places(const Suppressor *suppressor, Finding *finding)
{
    guint before = finding->other_places->len;
    for (guint i = before; i-- > 0;) {
        const Step *place = finding->other_places->pdata[i];
        if (!has_place(suppressor->silenced, finding->rule, &place->at))
            continue;
        results_leave_out_place(suppressor->results, finding, place, suppressed);
        g_ptr_array_remove_index(finding->other_places, i);
    }
    finding->count -= before - finding->other_places->len;
    return finding->other_places->len < before;
}

/* The rules have put a place that is not covered first, if there is one. */
static guint remove_silenced(const Suppressor *suppressor, guint count)
{
    GPtrArray *findings = suppressor->results->findings;
    guint touched = 0;
    for (guint i = count; i-- > 0;) {
        Finding *finding = findings->pdata[i];
        bool is_covered = has_place(suppressor->silenced, finding->rule, &finding->at);
        touched += drop_other_places(suppressor, finding) || is_covered;
        if (!is_covered)
            continue;
        results_leave_out(suppressor->results, finding, suppressed);
        g_ptr_array_remove_index(findings, i);
    }
    return touched;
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
    guint touched = remove_silenced(&suppressor, count);
    results_sort(results);
    return touched;
}
