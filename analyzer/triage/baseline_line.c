#include "analyzer/triage/baseline_line.h"

#include "analyzer/triage/fingerprint.h"
#include "db/base/error.h"

#include <string.h>

#define HEX "0123456789abcdef"
#define BLANKS " \t"
#define NOTHING "-"

enum { LINE_HINT_DIGITS = 8, MAX_HINTS = 16, NAMING_WORDS = 4 };

static char *reason_at(const char *rest)
{
    char *reason = g_strstrip(g_strdup(*rest == '#' ? rest + 1 : rest));
    if (!*reason)
        g_clear_pointer(&reason, g_free);
    return reason;
}

/* The word of the form FINGERPRINT-HINT that ends `line` or precedes its comment, or NULL. */
static const char *find_old_id(const char *line, const char **rest)
{
    for (const char *blank = strpbrk(line, BLANKS); blank; blank = strpbrk(blank + 1, BLANKS)) {
        const char *id = blank + 1;
        const char *dash = id + strspn(id, HEX);
        if (dash - id <= FINGERPRINT_IDENTITY_DIGITS || *dash != '-' ||
            strspn(dash + 1, HEX) != LINE_HINT_DIGITS)
            continue;
        *rest = dash + 1 + LINE_HINT_DIGITS;
        *rest += strspn(*rest, BLANKS);
        if (!**rest || **rest == '#')
            return id;
    }
    return NULL;
}

static Entry *parse_old(const char *line, const char *id, const char *rest)
{
    Entry *entry = entry_new(1);
    const char *words = line + strcspn(line, BLANKS);
    entry->rule = g_strndup(line, words - line);
    entry->words = g_strstrip(g_strndup(words, id - words));
    entry->file = g_strndup(entry->words, strcspn(entry->words, BLANKS));
    entry->fingerprint = g_strndup(id, strcspn(id, "-"));
    entry->line_hint = (guint32)g_ascii_strtoull(strchr(id, '-') + 1, NULL, 16);
    entry->reason = reason_at(rest);
    return entry;
}

static const char *word_end(const char *c)
{
    for (bool is_quoted = false; *c && (is_quoted || !strchr(BLANKS "#", *c)); c++) {
        is_quoted ^= *c == '"';
        c += *c == '\\' && c[1];
    }
    return c;
}

/* The words before the comment, as they are written. `rest` is set to the comment. */
static GPtrArray *split_words(const char *line, const char **rest)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    while (*line && *line != '#') {
        const char *end = word_end(line);
        g_ptr_array_add(words, g_strndup(line, end - line));
        line = end + strspn(end, BLANKS);
    }
    *rest = line;
    return words;
}

static char *unquote(const char *word)
{
    gsize length = strlen(word);
    if (length < 2 || *word != '"' || word[length - 1] != '"')
        return g_strdup(g_str_equal(word, NOTHING) ? "" : word);
    g_autofree char *inside = g_strndup(word + 1, length - 2);
    return g_strcompress(inside);
}

static bool read_number(const char *text, guint base, guint32 *number)
{
    guint64 value = 0;
    bool is_number = g_ascii_string_to_unsigned(text, base, 0, G_MAXUINT32, &value, NULL);
    *number = (guint32)value;
    return is_number;
}

static bool read_id(Entry *entry, const char *id)
{
    gsize length = strspn(id, HEX);
    if (length <= FINGERPRINT_IDENTITY_DIGITS || id[length] != '/')
        return false;
    entry->fingerprint = g_strndup(id, length);
    g_auto(GStrv) hints = g_strsplit(id + length + 1, ",", -1);
    for (char **text = hints; *text; text++) {
        guint32 hint;
        if (strlen(*text) != ENTRY_HINT_DIGITS || !read_number(*text, 16, &hint))
            return false;
        g_array_append_val(entry->hints, hint);
    }
    return entry->hints->len;
}

static bool read_detail(Entry *entry, const char *word)
{
    const char *sign = strchr(word, '=');
    if (!sign)
        return entry->has_verdict = verdict_parse(word, &entry->verdict);
    g_autofree char *value = unquote(sign + 1);
    if (g_str_has_prefix(word, "places="))
        return read_number(value, 10, &entry->place_count) && entry->place_count;
    if (g_str_has_prefix(word, "overloads="))
        return read_number(value, 16, &entry->overloads);
    if (g_str_has_prefix(word, "throws=")) {
        names_add(entry->exceptions, value);
        return true;
    }
    if (!g_str_has_prefix(word, "signature=") || entry->signature)
        return false;
    entry->signature = g_steal_pointer(&value);
    return true;
}

static bool read_words(Entry *entry, const GPtrArray *words, GError **error)
{
    if (words->len <= NAMING_WORDS)
        return FAIL(error, "the line lacks its rule, file, function or subject");
    char **names[NAMING_WORDS] = {&entry->rule, &entry->file, &entry->function, &entry->subject};
    for (guint i = 0; i < NAMING_WORDS; i++)
        *names[i] = unquote(words->pdata[i]);
    for (guint i = NAMING_WORDS; i + 1 < words->len; i++)
        if (!read_detail(entry, words->pdata[i]))
            return FAIL(error, "'%s' has no meaning here", (const char *)words->pdata[i]);
    entry->signature = entry->signature ? entry->signature : g_strdup("");
    return true;
}

Entry *line_parse(const char *line, GError **error)
{
    const char *rest;
    g_autoptr(GPtrArray) words = split_words(line, &rest);
    g_autoptr(Entry) entry = entry_new(2);
    if (words->len && read_id(entry, words->pdata[words->len - 1])) {
        entry->reason = reason_at(rest);
        return read_words(entry, words, error) ? g_steal_pointer(&entry) : NULL;
    }
    const char *id = find_old_id(line, &rest);
    if (!id)
        (void)FAIL(error, "the line does not end in a fingerprint, or in a reason after '#'");
    return id ? parse_old(line, id, rest) : NULL;
}

static bool needs_escape(guchar byte, bool is_text)
{
    return g_ascii_iscntrl(byte) || byte == '"' || byte == '\\' || byte == '#' || (byte >= 0x80 && !is_text);
}

static void append_word(GString *line, const char *key, const char *word)
{
    bool is_text = g_utf8_validate(word, -1, NULL);
    bool is_plain = !strchr(word, ' ') && !g_str_equal(word, NOTHING);
    g_autoptr(GString) text = g_string_new(*word ? "" : NOTHING);
    for (const guchar *c = (const guchar *)word; *c; c++) {
        is_plain &= !needs_escape(*c, is_text);
        g_string_append_printf(text, needs_escape(*c, is_text) ? "\\%03o" : "%c", *c);
    }
    g_string_append_printf(line, is_plain ? "%s%s " : "%s\"%s\" ", key, text->str);
}

static void append_new(GString *line, const Entry *entry)
{
    const char *names[NAMING_WORDS] = {entry->rule, entry->file, entry->function, entry->subject};
    for (guint i = 0; i < NAMING_WORDS; i++)
        append_word(line, "", names[i]);
    if (*entry->signature)
        append_word(line, "signature=", entry->signature);
    if (entry->overloads)
        g_string_append_printf(line, "overloads=%08x ", entry->overloads);
    for (guint i = 0; i < entry->exceptions->len; i++)
        append_word(line, "throws=", entry->exceptions->pdata[i]);
    if (entry->place_count > 1)
        g_string_append_printf(line, "places=%u ", entry->place_count);
    if (entry->has_verdict)
        append_word(line, "", verdict_name(entry->verdict));
    g_string_append(line, entry->fingerprint);
    for (guint i = 0; i < MIN(entry->hints->len, MAX_HINTS); i++)
        g_string_append_printf(line, "%c%0*x", i ? ',' : '/', ENTRY_HINT_DIGITS,
                               g_array_index(entry->hints, guint32, i));
}

char *line_format(const Entry *entry)
{
    GString *line = g_string_new(NULL);
    if (entry->version == 1)
        g_string_printf(line, "%s %s %s-%0*x", entry->rule, entry->words, entry->fingerprint,
                        LINE_HINT_DIGITS, entry->line_hint);
    else
        append_new(line, entry);
    if (entry->reason)
        g_string_append_printf(line, " # %s", entry->reason);
    return g_string_free(line, FALSE);
}
