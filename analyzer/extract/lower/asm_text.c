/* From the template of an asm statement, as libclang gives it, to its instructions. */
#include "analyzer/extract/lower/asm.h"

#include <string.h>

typedef struct {
    GArray *instructions;
    bool is_locked;    /* a prefix waits for its instruction */
    bool is_elsewhere; /* in another section, which the code before it does not fall into */
} Parser;

static const char *skip_past(const char *text, const char *closer)
{
    const char *end = strstr(text, closer);
    return end ? end + strlen(closer) : text + strlen(text);
}

/* `$$` is an immediate's sign, `${N:x}` an operand with a modifier, and `$(a$|b$)` a choice of dialects. */
static const char *append_escape(GString *out, const char *at)
{
    switch (at[1]) {
    case '$':
        g_string_append_c(out, '#');
        return at + 2;
    case '{':
        if (g_ascii_isdigit(at[2]))
            g_string_append_printf(out, "$%u", (guint)g_ascii_strtoull(at + 2, NULL, 10));
        return skip_past(at, "}");
    case '|':
        return skip_past(at, "$)");
    case '(':
    case ')':
        return at + 2;
    default:
        g_string_append_c(out, '$');
        return at + 1;
    }
}

static char *without_comments_and_escapes(const char *at, bool is_x86)
{
    GString *out = g_string_new(NULL);
    while (*at) {
        bool is_hash_comment = *at == '#' && (is_x86 || g_ascii_isspace(at[1]));
        if (g_str_has_prefix(at, "/*"))
            at = skip_past(at, "*/");
        else if (is_hash_comment || g_str_has_prefix(at, "//") || (*at == '@' && !is_x86))
            at += strcspn(at, "\n");
        else if (*at == '$')
            at = append_escape(out, at);
        else
            g_string_append_c(out, g_ascii_tolower(*at++));
    }
    return g_string_free(out, FALSE);
}

static void split_words(Instruction *instruction, char *text)
{
    for (guint i = 0; i < MAX_ASM_WORDS; i++) {
        char *end = text;
        for (int depth = 0; *end && (*end != ',' || depth); end++)
            depth += (*end == '(' || *end == '[') - (*end == ')' || *end == ']');
        char *next = *end ? end + 1 : end;
        *end = '\0';
        instruction->words[i] = g_strstrip(text);
        instruction->count += *instruction->words[i] != '\0';
        text = next;
    }
}

static void add(Parser *parser, const char *name, char *words, bool is_label)
{
    /* No processor knows an instruction with no name. */
    Instruction instruction = {.name = parser->is_elsewhere && !is_label && !parser->is_locked ? "" : name,
                               .is_label = is_label,
                               .is_locked = parser->is_locked && !is_label};
    split_words(&instruction, words);
    parser->is_locked &= is_label;
    g_array_append_val(parser->instructions, instruction);
}

static void read_directive(Parser *parser, const char *name, char *words)
{
    static const char *const leaving[] = {".section", ".pushsection", ".subsection", ".intel_syntax", NULL};
    static const char *const returning[] = {".previous", ".popsection", ".text", ".att_syntax", NULL};
    if (g_strv_contains(leaving, name) || g_strv_contains(returning, name))
        parser->is_elsewhere = g_strv_contains(leaving, name);
    else if (!parser->is_elsewhere && !strstr(name, "align") && !g_str_has_prefix(name, ".cfi") &&
             strcmp(name, ".machine") != 0 && !g_str_has_prefix(name, ".arch"))
        add(parser, name, words, false);
}

static void read_line(Parser *parser, char *line)
{
    static const char *const hints[] = {"rep", "repe", "xacquire", "xrelease", "", NULL};
    line = g_strstrip(line);
    gsize length = strcspn(line, " \t:");
    bool is_label = line[length] == ':';
    char *rest = line + length + (line[length] != '\0');
    line[length] = '\0';
    if (is_label) {
        add(parser, line, line + length, true);
    } else if (strcmp(line, "lock") == 0) {
        parser->is_locked = true;
    } else if (!g_strv_contains(hints, line)) {
        if (*line == '.')
            read_directive(parser, line, rest);
        else
            add(parser, line, rest, false);
        return;
    }
    if (*rest)
        read_line(parser, rest);
}

GArray *asm_parse(const char *template, bool is_x86, Arena *arena)
{
    Parser parser = {.instructions = g_array_new(FALSE, FALSE, sizeof(Instruction))};
    g_autofree char *text = without_comments_and_escapes(template, is_x86);
    g_auto(GStrv) lines = g_strsplit_set(text, "\n;", -1);
    for (char **line = lines; *line; line++)
        read_line(&parser, (char *)arena_string(arena, *line));
    return parser.instructions;
}
