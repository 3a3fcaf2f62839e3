#include "analyzer/cli/console/options.h"

#include "db/base/error.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

enum { MAX_JOBS = 1024, MAX_SHARDS = 65536, DEFAULT_LIMIT = 10, MAX_LIMIT = 100000 };
enum { DEFAULT_TIMEOUT = 60, MAX_TIMEOUT = 1000000 };

typedef struct OptionRow OptionRow;
typedef bool (*Setter)(Options *options, const OptionRow *row, const char *value, GError **error);

struct OptionRow {
    guint group; /* 0 for an option that every command takes */
    char letter;
    const char *name;
    const char *value; /* its placeholder in the help, or NULL for a switch */
    Setter set;
    size_t offset;
    const char *help;
};

static void *field(Options *options, const OptionRow *row)
{
    return (char *)options + row->offset;
}

static bool set_switch(Options *options, const OptionRow *row, G_GNUC_UNUSED const char *value,
                       G_GNUC_UNUSED GError **error)
{
    *(bool *)field(options, row) = true;
    return true;
}

static bool set_string(Options *options, const OptionRow *row, const char *value,
                       G_GNUC_UNUSED GError **error)
{
    char **slot = field(options, row);
    g_free(*slot);
    *slot = g_strdup(value);
    return true;
}

static bool add_string(Options *options, const OptionRow *row, const char *value,
                       G_GNUC_UNUSED GError **error)
{
    g_ptr_array_add(*(GPtrArray **)field(options, row), g_strdup(value));
    return true;
}

static bool add_rules(Options *options, G_GNUC_UNUSED const OptionRow *row, const char *value,
                      G_GNUC_UNUSED GError **error)
{
    g_auto(GStrv) ids = g_strsplit(value, ",", -1);
    for (char **id = ids; *id; id++)
        if (*g_strstrip(*id))
            g_ptr_array_add(options->rules, g_strdup(*id));
    return true;
}

static bool set_jobs(Options *options, G_GNUC_UNUSED const OptionRow *row, const char *value, GError **error)
{
    guint64 jobs = 0;
    if (!g_ascii_string_to_unsigned(value, 10, 1, MAX_JOBS, &jobs, NULL))
        return FAIL(error, "-j takes a number from 1 to %d, not '%s'", MAX_JOBS, value);
    options->jobs = (guint)jobs;
    return true;
}

static bool set_limit(Options *options, G_GNUC_UNUSED const OptionRow *row, const char *value, GError **error)
{
    guint64 limit = 0;
    if (!g_ascii_string_to_unsigned(value, 10, 1, MAX_LIMIT, &limit, NULL))
        return FAIL(error, "--limit takes a number from 1 to %d, not '%s'", MAX_LIMIT, value);
    options->limit = (guint)limit;
    return true;
}

static bool set_shard(Options *options, G_GNUC_UNUSED const OptionRow *row, const char *value, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(value, "/", -1);
    guint64 shard = 0, count = 0;
    if (g_strv_length(parts) != 2 || !g_ascii_string_to_unsigned(parts[1], 10, 1, MAX_SHARDS, &count, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, count, &shard, NULL))
        return FAIL(error, "--shard takes K/N with K from 1 to N, such as 2/4, not '%s'", value);
    options->shard = (guint)shard;
    options->shard_count = (guint)count;
    return true;
}

static bool set_min_level(Options *options, G_GNUC_UNUSED const OptionRow *row, const char *value,
                          GError **error)
{
    if (!level_parse(value, &options->min_level) || options->min_level == LEVEL_OFF)
        return FAIL(error, "--min-level takes note, warning or error, not '%s'", value);
    return true;
}

static bool set_fail_level(Options *options, G_GNUC_UNUSED const OptionRow *row, const char *value,
                           GError **error)
{
    if (!level_parse(value, &options->fail_level))
        return FAIL(error, "--fail-level takes note, warning, error or off, not '%s'", value);
    return true;
}

static bool set_color(Options *options, G_GNUC_UNUSED const OptionRow *row, const char *value, GError **error)
{
    static const char *const names[] = {
        [COLOR_AUTO] = "auto", [COLOR_ALWAYS] = "always", [COLOR_NEVER] = "never"};
    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_str_equal(value, names[i])) {
            options->color = (ColorMode)i;
            return true;
        }
    }
    return FAIL(error, "--color takes auto, always or never, not '%s'", value);
}

static bool set_budget(Options *options, G_GNUC_UNUSED const OptionRow *row, const char *value,
                       GError **error)
{
    char *end = NULL;
    options->time_budget = g_ascii_strtod(value, &end);
    if (*end || !isfinite(options->time_budget) || options->time_budget < 0)
        return FAIL(error, "--time-budget takes a number of seconds, or 0 for no limit, not '%s'", value);
    return true;
}

static bool set_timeout(Options *options, G_GNUC_UNUSED const OptionRow *row, const char *value,
                        GError **error)
{
    char *end = NULL;
    options->timeout = g_ascii_strtod(value, &end);
    return (!*end && options->timeout > 0 && options->timeout <= MAX_TIMEOUT) ||
           FAIL(error, "--timeout takes a number of seconds above 0 and up to %d, not '%s'", MAX_TIMEOUT,
                value);
}

static bool set_reason(Options *options, G_GNUC_UNUSED const OptionRow *row, const char *value,
                       GError **error)
{
    g_free(options->reason);
    options->reason = g_strstrip(g_strdup(value));
    bool is_line = *options->reason;
    for (const char *c = options->reason; *c; c++)
        is_line &= !g_ascii_iscntrl(*c) || *c == '\t';
    return is_line || FAIL(error, "--reason takes one line of text");
}

#define SWITCH(name) NULL, set_switch, offsetof(Options, name)
#define STRING(placeholder, name) placeholder, set_string, offsetof(Options, name)
#define STRINGS(placeholder, name) placeholder, add_string, offsetof(Options, name)

static const OptionRow rows[] = {
    {OPTIONS_PROJECT | OPTIONS_STORED, 'p', "build-dir", STRING("DIR", build_dir),
     "the folder that holds compile_commands.json (default: search for it)"},
    {OPTIONS_RULES, 0, "rule", "ID,-ID", add_rules, 0, "turn rules on or off; `all` stands for every rule"},
    {OPTIONS_MODELS, 0, "library", STRINGS("FILE", libraries),
     "also read this shared object; may be repeated"},
    {OPTIONS_BACKTRACE, 0, "backtrace", STRING("FILE", backtrace),
     "explain these stacks of gdb, eu-stack or pstack; - is standard input"},
    {OPTIONS_BASELINE, 0, "prune", SWITCH(prune), "only remove the entries that are fixed"},
    {OPTIONS_BASELINE, 0, "reason", "TEXT", set_reason, 0, "note this on the entries that are added"},
    {OPTIONS_BASELINE, 0, "ignore-gaps", SWITCH(ignore_gaps),
     "take entries for fixed although some code was not analysed"},
    {OPTIONS_CONFIRM, 0, "finding", STRINGS("FINGERPRINT", findings),
     "try only the finding whose fingerprint starts so; may be repeated"},
    {OPTIONS_CONFIRM, 0, "timeout", "SECONDS", set_timeout, 0,
     "end each run of the command after this long (default: 60)"},
    {OPTIONS_HANDLERS, 0, "program", STRING("NAME", target), "only the handlers of this target of the build"},
    {OPTIONS_HANDLERS, 0, "locks", SWITCH(locks), "only those that take a lock"},
    {OPTIONS_HANDLERS, 0, "waits", SWITCH(waits), "only those that wait for a thread; with --locks, either"},
    {OPTIONS_FORMAT, 0, "format", STRING("NAME", format),
     "text (default), sarif, json, github, gitlab or html"},
    {OPTIONS_LIMIT, 0, "limit", "N", set_limit, 0, "show at most N chains (default: 10)"},
    {OPTIONS_OUTPUT, 'o', "output", STRING("FILE", output), "write to this file"},
    {OPTIONS_FILTER | OPTIONS_CONFIRM, 0, "min-level", "LEVEL", set_min_level, 0,
     "lowest level shown: note, warning (default) or error"},
    {OPTIONS_FILTER | OPTIONS_CONFIRM, 0, "unproven", SWITCH(unproven),
     "also list the unproven findings, as notes that never fail"},
    {OPTIONS_FILTER, 0, "blind-spots", SWITCH(blind_spots), "list what was not seen, with remedies"},
    {OPTIONS_FILTER, 0, "fail-level", "LEVEL", set_fail_level, 0,
     "lowest level that makes the status 1: note, warning, error (default) or off"},
    {OPTIONS_FILTER | OPTIONS_CONFIRM, 0, "baseline", STRING("FILE", baseline),
     "fail only on findings that this file lacks"},
    {OPTIONS_FILTER | OPTIONS_CONFIRM, 0, "no-baseline", SWITCH(no_baseline),
     "ignore the baseline that the configuration names"},
    {OPTIONS_SINCE, 0, "changed-since", STRING("REF", changed_since),
     "report only what the changes since this git commit bring"},
    {OPTIONS_STAGED, 0, "staged", SWITCH(staged),
     "judge the staged content, and report only what HEAD lacks"},
    {OPTIONS_BUDGET, 0, "time-budget", "SECONDS", set_budget, 0,
     "stop after this long; 0 is no limit (default: 30 with --staged, else 0)"},
    {OPTIONS_SHARD, 0, "shard", "K/N", set_shard, 0, "parse only the K-th of N shares of the units"},
    {OPTIONS_PROJECT | OPTIONS_STORED, 0, "strict", SWITCH(strict),
     "end with status 2 unless every unit is fully analysed"},
    {OPTIONS_PROJECT, 'j', "jobs", "N", set_jobs, 0, "parse N units at a time (default: one for each core)"},
    {OPTIONS_PROJECT, 0, "no-pch", SWITCH(no_pch), "do not precompile headers"},
    {OPTIONS_PROJECT, 0, "timings", SWITCH(timings), "say where the time went"},
    {OPTIONS_DATABASE, 0, "db", STRING("FILE", database), "the database (default: .exitlint/facts.db)"},
    {OPTIONS_DATABASE, 0, "config", STRING("FILE", config),
     "the configuration (default: the project's .exitlint.yml)"},
    {OPTIONS_COLOR, 0, "color", "WHEN", set_color, 0, "auto (default), always or never"},
    {0, 'h', "help", SWITCH(help), "show this help"},
};

static bool is_in(const OptionRow *row, guint groups)
{
    return !row->group || (row->group & groups);
}

/* Matches "--name", "--name=VALUE", "-x" and "-xVALUE". */
static const OptionRow *find_row(const char *word, const char **attached)
{
    bool is_long = word[1] == '-';
    gsize length = is_long ? strcspn(word, "=") : 2;
    for (const OptionRow *row = rows; row < rows + G_N_ELEMENTS(rows); row++) {
        if (is_long ? strlen(row->name) == length - 2 && !strncmp(row->name, word + 2, length - 2)
                    : row->letter == word[1]) {
            *attached = word[length] ? word + length + (word[length] == '=') : NULL;
            return row;
        }
    }
    return NULL;
}

static bool reject_unknown(const char *word, guint groups, GError **error)
{
    if (groups & OPTIONS_PROGRAM)
        return FAIL(error, "unknown option '%s' (the command and its own options go after --)", word);
    bool is_compiler_flag = (groups & OPTIONS_PROJECT) && strchr("DIUWfims", word[1]);
    return FAIL(error, "unknown option '%s'%s", word,
                is_compiler_flag ? " (compiler flags go after --)" : "");
}

/* Reads the option at `*cursor`, and leaves the cursor on the last word that it used. */
static bool read_option(Options *options, const char *const **cursor, guint groups, GError **error)
{
    const char *word = **cursor;
    const char *value = NULL;
    const OptionRow *row = find_row(word, &value);
    if (!row)
        return reject_unknown(word, groups, error);
    if (!is_in(row, groups))
        return FAIL(error, "this command does not take --%s", row->name);
    if (!row->value)
        return value ? FAIL(error, "--%s takes no value", row->name) : row->set(options, row, NULL, error);
    if (!value && (*cursor)[1] && !g_str_has_prefix((*cursor)[1], "--"))
        value = *++*cursor;
    if (!value || !*value)
        return FAIL(error, "--%s needs a value: --%s %s", row->name, row->name, row->value);
    return row->set(options, row, value, error);
}

/* `words` follow the --. */
static bool read_rest(Options *options, const char *const *words, guint groups, GError **error)
{
    if ((groups & OPTIONS_OPERANDS) && !options->arguments->len) {
        for (; *words; words++)
            g_ptr_array_add(options->arguments, g_strdup(*words));
        return true;
    }
    if (!(groups & (OPTIONS_PROJECT | OPTIONS_PROGRAM)))
        return FAIL(error, "this command takes no compiler flags");
    *(groups & OPTIONS_PROGRAM ? &options->program : &options->flags) = g_strdupv((char **)words);
    return true;
}

/* SQL may start with a comment, and no option has a blank in its name. */
static bool is_argument(const char *word)
{
    return word[0] != '-' || !word[1] ||
           (word[1] == '-' && g_ascii_isspace(word[strcspn(word, "= \t\r\n")]) && strchr(word, '\n'));
}

static bool read_words(Options *options, const char *const *words, guint groups, GError **error)
{
    for (; *words; words++) {
        if (g_str_equal(*words, "--"))
            return read_rest(options, words + 1, groups, error);
        if (is_argument(*words)) {
            g_ptr_array_add(options->arguments, g_strdup(*words));
            continue;
        }
        const char *const *first = words;
        if (!read_option(options, &words, groups, error))
            return false;
        for (; first <= words; first++)
            g_ptr_array_add(options->option_words, g_strdup(*first));
    }
    return true;
}

static bool check_combination(const Options *options, GError **error)
{
    if (options->flags && options->build_dir)
        return FAIL(error, "give either -p or compiler flags after --, not both");
    if (options->baseline && options->no_baseline)
        return FAIL(error, "give either --baseline or --no-baseline, not both");
    if (options->prune && options->reason)
        return FAIL(error, "--prune adds no entry, so it takes no --reason");
    if (options->staged && options->changed_since)
        return FAIL(error, "give either --staged or --changed-since, not both");
    return true;
}

Options *options_parse(const char *const *words, guint groups, GError **error)
{
    g_autoptr(Options) options = g_new0(Options, 1);
    options->arguments = g_ptr_array_new_with_free_func(g_free);
    options->option_words = g_ptr_array_new_with_free_func(g_free);
    options->libraries = g_ptr_array_new_with_free_func(g_free);
    options->rules = g_ptr_array_new_with_free_func(g_free);
    options->findings = g_ptr_array_new_with_free_func(g_free);
    options->timeout = DEFAULT_TIMEOUT;
    options->min_level = LEVEL_WARNING;
    options->fail_level = LEVEL_ERROR;
    options->time_budget = -1;
    options->limit = DEFAULT_LIMIT;
    if (!read_words(options, words, groups, error) || !check_combination(options, error))
        return NULL;
    return g_steal_pointer(&options);
}

void options_free(Options *options)
{
    if (!options)
        return;
    g_ptr_array_unref(options->arguments);
    g_ptr_array_unref(options->option_words);
    g_ptr_array_unref(options->libraries);
    g_ptr_array_unref(options->rules);
    g_ptr_array_unref(options->findings);
    g_strfreev(options->flags);
    g_strfreev(options->program);
    g_free(options->reason);
    for (guint i = 0; i < G_N_ELEMENTS(rows); i++)
        if (rows[i].set == set_string)
            g_free(*(char **)field(options, &rows[i]));
    g_free(options);
}

GPtrArray *options_files(const Options *options, guint count)
{
    GPtrArray *files = g_ptr_array_new();
    for (guint i = count; i < options->arguments->len; i++)
        g_ptr_array_add(files, options->arguments->pdata[i]);
    return files;
}

/* "table (default), csv or json" */
static char *list_formats(const char *const *formats)
{
    GString *list = g_string_new(NULL);
    for (guint i = 0; formats[i]; i++) {
        if (i)
            g_string_append(list, formats[i + 1] ? ", " : " or ");
        g_string_append_printf(list, "%.*s%s", (int)strcspn(formats[i], "|"), formats[i],
                               i ? "" : " (default)");
    }
    return g_string_free(list, false);
}

bool options_choose_format(Options *options, const char *const *formats, GError **error)
{
    for (guint i = 0; formats[i]; i++) {
        g_auto(GStrv) spellings = g_strsplit(formats[i], "|", -1);
        if (!options->format || g_strv_contains((const char *const *)spellings, options->format)) {
            g_free(options->format);
            options->format = g_strdup(spellings[0]);
            return true;
        }
    }
    g_autofree char *list = list_formats(formats);
    return FAIL(error, "unknown format '%s'; this command writes %s", options->format, list);
}

void options_describe(guint groups, const char *const *formats, GString *out)
{
    g_autofree char *own_formats = formats ? list_formats(formats) : NULL;
    for (const OptionRow *row = rows; row < rows + G_N_ELEMENTS(rows); row++) {
        if (!is_in(row, groups))
            continue;
        char letter[] = {'-', row->letter, ',', 0};
        g_autofree char *name = g_strjoin(" ", row->name, row->value, NULL);
        g_string_append_printf(out, "  %-3s --%-20s %s\n", row->letter ? letter : "", name,
                               own_formats && row->group == OPTIONS_FORMAT ? own_formats : row->help);
    }
}
