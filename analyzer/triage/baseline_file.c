#include "analyzer/triage/baseline_file.h"

#include "analyzer/triage/fingerprint.h"
#include "db/base/error.h"
#include "db/base/text.h"

#include <string.h>
#include <xxhash.h>

#define HEADER "# exitlint baseline, version "
#define VERSION "1"
#define HEX "0123456789abcdef"
#define BLANKS " \t"

enum { HINT_DIGITS = 8 };

typedef struct {
    char *rule;
    guint32 hint;
    bool is_used;
} Entry;

struct Baseline {
    GHashTable *entries; /* identity to GPtrArray of Entry * */
};

static guint32 hint_of(const Finding *finding, Checkout *checkout)
{
    g_autoptr(GString) dense = g_string_new(NULL);
    for (const char *c = checkout_line(checkout, finding->at.file, finding->at.line); c && *c; c++)
        if (g_ascii_isgraph(*c))
            g_string_append_c(dense, *c);
    return XXH32(dense->str, dense->len, 0);
}

static void append_word(GString *line, const char *name)
{
    g_autofree char *stable = fingerprint_stable_name(name);
    g_autofree char *word = g_utf8_make_valid(stable, -1);
    for (const char *c = word; *c; c++)
        g_string_append_c(line, g_ascii_iscntrl(*c) ? '?' : *c);
    if (*word)
        g_string_append_c(line, ' ');
}

static int compare_lines(gconstpointer left, gconstpointer right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

GString *baseline_format(const GPtrArray *findings, Checkout *checkout)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        GString *line = g_string_new(NULL);
        append_word(line, finding->rule);
        append_word(line, finding->at.file);
        append_word(line, finding->function);
        append_word(line, finding->subject);
        g_string_append_printf(line, "%s-%0*x\n", finding->fingerprint, HINT_DIGITS,
                               hint_of(finding, checkout));
        g_ptr_array_add(lines, g_string_free(line, FALSE));
    }
    g_ptr_array_sort(lines, compare_lines);
    GString *text = g_string_new(HEADER VERSION "\n");
    for (guint i = 0; i < lines->len; i++)
        g_string_append(text, lines->pdata[i]);
    return text;
}

static void entry_free(gpointer data)
{
    Entry *entry = data;
    g_free(entry->rule);
    g_free(entry);
}

/* The word of the form FINGERPRINT-HINT that ends `line` or precedes its comment, or NULL. */
static const char *find_id(const char *line)
{
    for (const char *blank = strpbrk(line, BLANKS); blank; blank = strpbrk(blank + 1, BLANKS)) {
        const char *id = blank + 1;
        const char *dash = id + strspn(id, HEX);
        if (dash - id <= FINGERPRINT_IDENTITY_DIGITS || *dash != '-' || strspn(dash + 1, HEX) != HINT_DIGITS)
            continue;
        const char *rest = dash + 1 + HINT_DIGITS;
        rest += strspn(rest, BLANKS);
        if (!*rest || *rest == '#')
            return id;
    }
    return NULL;
}

static void add_entry(Baseline *baseline, const char *line, const char *id)
{
    g_autofree char *identity = g_strndup(id, FINGERPRINT_IDENTITY_DIGITS);
    GPtrArray *group = g_hash_table_lookup(baseline->entries, identity);
    if (!group) {
        group = g_ptr_array_new_with_free_func(entry_free);
        g_hash_table_insert(baseline->entries, g_steal_pointer(&identity), group);
    }
    Entry *entry = g_new0(Entry, 1);
    entry->rule = g_strndup(line, strcspn(line, BLANKS));
    entry->hint = (guint32)g_ascii_strtoull(strchr(id, '-') + 1, NULL, 16);
    g_ptr_array_add(group, entry);
}

/* `seen` holds the fingerprints so far: a union merge can repeat a line, and it must not excuse two findings.
 */
static bool read_line(Baseline *baseline, const char *line, GHashTable *seen, GError **error)
{
    if (!*line || *line == '#')
        return true;
    if (g_str_has_prefix(line, "<<<<<<<") || g_str_has_prefix(line, "=======") ||
        g_str_has_prefix(line, ">>>>>>>"))
        return FAIL(error, "a merge conflict is unresolved; keep the lines of both sides");
    const char *id = find_id(line);
    if (!id)
        return FAIL(error,
                    "the line does not end in a fingerprint; delete it, or run `exitlint baseline` again");
    if (g_hash_table_add(seen, g_strndup(id, strcspn(id, "-"))))
        add_entry(baseline, line, id);
    return true;
}

static bool check_version(const char *name, char **lines, GError **error)
{
    for (char **line = lines; *line; line++) {
        if (g_str_equal(*line, HEADER VERSION))
            return true;
        if (g_str_has_prefix(*line, HEADER))
            return FAIL(error,
                        "%s is a baseline of version %s, and this exitlint reads version " VERSION
                        "; upgrade exitlint, or run `exitlint baseline` again",
                        name, *line + strlen(HEADER));
    }
    return FAIL(error, "%s is not a baseline: it lacks the line \"" HEADER VERSION "\"", name);
}

/* The lines, without blanks round them, whatever the line ends. */
static char **split_lines(const char *name, const char *data, gsize size, GError **error)
{
    g_autofree char *text = text_decode(data, size, LEGACY_KEPT);
    if (!text) {
        (void)FAIL(error, "%s is not a baseline: it is not UTF-8 text", name);
        return NULL;
    }
    char **lines = g_strsplit_set(text, strchr(text, '\n') ? "\n" : "\r", -1);
    for (char **line = lines; *line; line++)
        g_strstrip(*line);
    return lines;
}

Baseline *baseline_parse(const char *name, const char *text, gsize length, GError **error)
{
    g_auto(GStrv) lines = split_lines(name, text, length, error);
    if (!lines || !check_version(name, lines, error))
        return NULL;
    g_autoptr(Baseline) baseline = g_new0(Baseline, 1);
    baseline->entries =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; lines[i]; i++) {
        if (!read_line(baseline, lines[i], seen, error)) {
            g_prefix_error(error, "%s:%u: ", name, i + 1);
            return NULL;
        }
    }
    return g_steal_pointer(&baseline);
}

Baseline *baseline_read(const char *path, const Checkout *checkout, GError **error)
{
    g_autofree char *stored = checkout_name(checkout, path);
    GBytes *committed = overlay_content(checkout->overlay, stored);
    gsize length = committed ? g_bytes_get_size(committed) : 0;
    if (committed)
        return baseline_parse(path, length ? g_bytes_get_data(committed, NULL) : "", length, error);
    if (!checkout_has(checkout, stored)) {
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            (void)FAIL(error, "the commit does not have the baseline %s; `git add` it", path);
        else
            (void)FAIL(error, "there is no baseline %s; `exitlint baseline --output %s` writes it", path,
                       path);
        return NULL;
    }
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, &length, error) ? baseline_parse(path, text, length, error)
                                                            : NULL;
}

void baseline_free(Baseline *baseline)
{
    if (!baseline)
        return;
    g_hash_table_unref(baseline->entries);
    g_free(baseline);
}

/* Uses up an entry with the finding's identity and, unless `hint` is NULL, with that hint. */
static bool take_entry(Baseline *baseline, const Finding *finding, const guint32 *hint)
{
    g_autofree char *identity = g_strndup(finding->fingerprint, FINGERPRINT_IDENTITY_DIGITS);
    const GPtrArray *group = g_hash_table_lookup(baseline->entries, identity);
    for (guint i = 0; group && i < group->len; i++) {
        Entry *entry = group->pdata[i];
        if (!entry->is_used && (!hint || entry->hint == *hint)) {
            entry->is_used = true;
            return true;
        }
    }
    return false;
}

static bool has_unseen_code(const Results *results)
{
    for (guint i = 0; i < results->problems->len; i++) {
        ProblemKind kind = ((const UnitProblem *)results->problems->pdata[i])->kind;
        if (kind == UNIT_FAILED || kind == UNIT_UNCHECKED)
            return true;
    }
    return false;
}

static guint count_fixed(const Baseline *baseline, const Results *results)
{
    guint count = 0;
    GHashTableIter groups;
    g_hash_table_iter_init(&groups, baseline->entries);
    for (GPtrArray *group = NULL; g_hash_table_iter_next(&groups, NULL, (gpointer *)&group);) {
        for (guint i = 0; i < group->len; i++) {
            const Entry *entry = group->pdata[i];
            count += !entry->is_used &&
                     !g_ptr_array_find_with_equal_func(results->rules_off, entry->rule, g_str_equal, NULL);
        }
    }
    return count;
}

guint baseline_apply(Baseline *baseline, Results *results, Checkout *checkout)
{
    for (guint i = 0; i < results->findings->len; i++) {
        Finding *finding = results->findings->pdata[i];
        guint32 hint = hint_of(finding, checkout);
        finding->in_baseline = take_entry(baseline, finding, &hint);
    }
    for (guint i = 0; i < results->findings->len; i++) {
        Finding *finding = results->findings->pdata[i];
        finding->in_baseline = finding->in_baseline || take_entry(baseline, finding, NULL);
    }
    return has_unseen_code(results) ? 0 : count_fixed(baseline, results);
}
