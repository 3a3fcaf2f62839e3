#include "analyzer/triage/suppress_scan.h"

#include "db/base/text.h"

#include <stdbool.h>

#define NO_BREAK_SPACE "\xc2\xa0" /* some keyboards type it by accident, and it looks like a space */

enum { MAX_RAW_DELIMITER = 16 };

typedef struct {
    const char *at, *end, *line_start;
    guint line;
    bool line_has_code, line_has_comment;
    GPtrArray *found;
    guint first_waiting; /* those from here on stand alone, and wait for the next line of code */
} Scanner;

static bool looking_at(const Scanner *scanner, const char *text)
{
    gsize length = strlen(text);
    return (gsize)(scanner->end - scanner->at) >= length && memcmp(scanner->at, text, length) == 0;
}

static bool at_line_end(const Scanner *scanner)
{
    return scanner->at == scanner->end || *scanner->at == '\n' || *scanner->at == '\r';
}

/* Moves past one byte, or one CRLF. */
static void step(Scanner *scanner)
{
    if (scanner->at == scanner->end)
        return;
    bool is_newline = at_line_end(scanner);
    scanner->at += looking_at(scanner, "\r\n") ? 2 : 1;
    if (is_newline) {
        scanner->line++;
        scanner->line_start = scanner->at;
        scanner->line_has_code = scanner->line_has_comment = false;
    }
}

static void skip_any_of(Scanner *scanner, const char *bytes)
{
    while (scanner->at < scanner->end && *scanner->at && strchr(bytes, *scanner->at))
        scanner->at++;
}

static bool is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || (guchar)byte >= 0x80;
}

static char **split_rules(const char *start, const char *end)
{
    g_autofree char *valid = g_utf8_make_valid(start, end - start);
    g_autoptr(GString) text = g_string_new(valid);
    g_string_replace(text, NO_BREAK_SPACE, " ", 0);
    g_auto(GStrv) words = g_strsplit_set(text->str, ", \t", -1);
    GPtrArray *rules = g_ptr_array_new();
    for (char **word = words; *word; word++)
        if (**word)
            g_ptr_array_add(rules, g_strdup(*word));
    g_ptr_array_add(rules, NULL);
    return (char **)g_ptr_array_free(rules, false);
}

/* `start` to `end` is the rest of the comment's line after the marker. */
static void parse_suppression(Suppression *suppression, const char *start, const char *end)
{
    const char *colon = memchr(start, ':', end - start);
    const char *reason = colon ? colon : end;
    while (reason < end && !is_word_byte(*reason))
        reason++;
    suppression->rules = split_rules(start, colon ? colon : end);
    if (start < end && !strchr(" \t:" NO_BREAK_SPACE, *start))
        suppression->fault = "has no space after '" SUPPRESSION_MARKER "'";
    else if (!suppression->rules[0])
        suppression->fault = "names no rule";
    else if (reason == end)
        suppression->fault = "gives no reason after a colon";
}

/* If a marker is next, reads up to the end of the line or of the block comment. */
static void read_marker(Scanner *scanner, bool in_block)
{
    skip_any_of(scanner, in_block ? " \t!<" NO_BREAK_SPACE : " \t!</" NO_BREAK_SPACE);
    if (!looking_at(scanner, SUPPRESSION_MARKER))
        return;
    Suppression *suppression = g_new0(Suppression, 1);
    suppression->line = scanner->line;
    suppression->column = scanner->at - scanner->line_start + 1;
    scanner->at += strlen(SUPPRESSION_MARKER);
    const char *start = scanner->at;
    while (!at_line_end(scanner) && !(in_block && looking_at(scanner, "*/")))
        scanner->at++;
    parse_suppression(suppression, start, scanner->at);
    g_ptr_array_add(scanner->found, suppression);
    if (scanner->line_has_code) {
        suppression->target = scanner->line;
        scanner->first_waiting = scanner->found->len;
    }
}

/* A second "//" starts afresh, so that a marker can follow another tool's. */
static void read_line_comment(Scanner *scanner)
{
    while (!at_line_end(scanner)) {
        if (looking_at(scanner, "//"))
            read_marker(scanner, false);
        else
            scanner->at++;
        if (at_line_end(scanner) && scanner->at[-1] == '\\')
            step(scanner);
    }
    scanner->line_has_comment = true;
}

static void read_block_comment(Scanner *scanner)
{
    scanner->at += strlen("/*");
    bool is_margin = true; /* only blanks and stars so far on this line */
    while (scanner->at < scanner->end && !looking_at(scanner, "*/")) {
        const char *before = scanner->at;
        if (is_margin)
            read_marker(scanner, true);
        if (scanner->at == before) {
            is_margin = at_line_end(scanner) || (is_margin && *scanner->at == '*');
            step(scanner);
        }
    }
    step(scanner);
    step(scanner);
    scanner->line_has_comment = true;
}

/* A lone quote, as in "#error don't", ends with its line. */
static void skip_quoted(Scanner *scanner)
{
    char quote = *scanner->at++;
    while (!at_line_end(scanner)) {
        char byte = *scanner->at++;
        if (byte == quote)
            return;
        if (byte == '\\')
            step(scanner);
    }
}

static void skip_raw_string(Scanner *scanner)
{
    const char *delimiter = scanner->at + 1;
    const char *open = memchr(delimiter, '(', MIN(scanner->end - delimiter, MAX_RAW_DELIMITER + 1));
    if (!open)
        return;
    g_autofree char *close = g_strdup_printf(")%.*s\"", (int)(open - delimiter), delimiter);
    while (scanner->at < scanner->end && !looking_at(scanner, close))
        step(scanner);
    scanner->at += MIN(strlen(close), (gsize)(scanner->end - scanner->at));
}

static bool is_raw_prefix(const char *word, gsize length)
{
    static const char *const prefixes[] = {"R", "LR", "uR", "UR", "u8R"};
    for (gsize i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (strlen(prefixes[i]) == length && memcmp(word, prefixes[i], length) == 0)
            return true;
    return false;
}

/* An identifier with any raw string that it starts, or a number with its digit separators. */
static void skip_word(Scanner *scanner)
{
    const char *word = scanner->at;
    while (scanner->at < scanner->end &&
           (is_word_byte(*scanner->at) || (g_ascii_isdigit(*word) && *scanner->at == '\'')))
        scanner->at++;
    if (looking_at(scanner, "\"") && is_raw_prefix(word, scanner->at - word))
        skip_raw_string(scanner);
}

static void read_code(Scanner *scanner)
{
    for (; scanner->first_waiting < scanner->found->len; scanner->first_waiting++)
        ((Suppression *)scanner->found->pdata[scanner->first_waiting])->target = scanner->line;
    if (*scanner->at == '"' || *scanner->at == '\'')
        skip_quoted(scanner);
    else if (is_word_byte(*scanner->at))
        skip_word(scanner);
    else
        scanner->at++;
    scanner->line_has_code = true;
}

static void read_space(Scanner *scanner)
{
    bool ends_blank_line = at_line_end(scanner) && !scanner->line_has_code && !scanner->line_has_comment;
    if (ends_blank_line)
        scanner->first_waiting = scanner->found->len;
    step(scanner);
}

static void suppression_free(Suppression *suppression)
{
    g_strfreev(suppression->rules);
    g_free(suppression);
}

GPtrArray *suppressions_scan(const char *text, gsize size)
{
    GPtrArray *found = g_ptr_array_new_with_free_func((GDestroyNotify)suppression_free);
    if (size == 0 || !memmem(text, size, SUPPRESSION_MARKER, strlen(SUPPRESSION_MARKER)))
        return found;
    Scanner scanner = {.at = text, .end = text + size, .line_start = text, .line = 1, .found = found};
    scanner.at += text_mark_size(text, size);
    while (scanner.at < scanner.end) {
        if (g_ascii_isspace(*scanner.at))
            read_space(&scanner);
        else if (looking_at(&scanner, "//"))
            read_line_comment(&scanner);
        else if (looking_at(&scanner, "/*"))
            read_block_comment(&scanner);
        else
            read_code(&scanner);
    }
    return found;
}
