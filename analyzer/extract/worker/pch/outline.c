#include "analyzer/extract/worker/pch/outline.h"

#include "analyzer/extract/cursor.h"
#include "db/base/text.h"

#include <string.h>

typedef struct {
    int braces, linkages, pushes;
    int is_set; /* a #pragma that pushes nothing is in force */
} Depth;

/* Its branches are alternatives, so only the first that changes the depth counts. */
typedef struct {
    Depth before, after;
} Conditional;

typedef struct {
    Outline *outline;
    const char *text, *at, *end;
    Depth depth;
    GArray *conditionals;
    GString *line;
    guint blocks;         /* the outermost conditionals so far */
    guint32 block;        /* where the latest starts */
    bool has_just_opened; /* the last directive opened one */
    bool may_be_guarded;  /* the latest of them began with a #define, before any code */
    char last;            /* the last character of code, or 0 */
} Lexer;

static void skip_in_line(Lexer *lexer, char closer)
{
    while (lexer->at < lexer->end && *lexer->at != '\n') {
        char character = *lexer->at++;
        if (character == closer)
            return;
        if (character == '\\' && lexer->at < lexer->end)
            lexer->at += lexer->at[0] == '\r' && lexer->at[1] == '\n' ? 2 : 1;
    }
}

static bool skip_comment(Lexer *lexer)
{
    if (lexer->at[0] != '/' || (lexer->at[1] != '/' && lexer->at[1] != '*'))
        return false;
    if (lexer->at[1] == '/') {
        skip_in_line(lexer, '\n');
        return true;
    }
    const char *close = memmem(lexer->at + 2, (gsize)(lexer->end - lexer->at - 2), "*/", 2);
    lexer->at = close ? close + 2 : lexer->end;
    return true;
}

/* What follows the #, without blanks and comments. */
static const char *read_directive(Lexer *lexer)
{
    g_string_truncate(lexer->line, 0);
    for (lexer->at++; lexer->at < lexer->end && *lexer->at != '\n';) {
        if (skip_comment(lexer))
            continue;
        const char *start = lexer->at++;
        if (*start == '"')
            skip_in_line(lexer, '"');
        if (*start == '\\' && lexer->at < lexer->end)
            lexer->at += lexer->at[0] == '\r' && lexer->at[1] == '\n' ? 2 : 1;
        else if (!g_ascii_isspace(*start))
            g_string_append_len(lexer->line, start, lexer->at - start);
    }
    return lexer->line->str;
}

static IncludeContext context_of(const Lexer *lexer)
{
    const Depth *depth = &lexer->depth;
    if (depth->braces || depth->pushes || depth->is_set || !strchr(";{}", lexer->last))
        return CONTEXT_NESTED;
    if (depth->linkages)
        return CONTEXT_LINKAGE;
    return lexer->last ? CONTEXT_TOP : CONTEXT_BARE;
}

static void add_mention(const Lexer *lexer, guint32 offset, MentionKind kind, const char *name)
{
    OutlineMention mention = {offset, kind, g_strndup(name, identifier_length(name))};
    g_array_append_val(lexer->outline->mentions, mention);
}

/* The words after the directive's own. */
static void add_tests(const Lexer *lexer, guint32 offset)
{
    const char *at = lexer->text + offset + 1;
    at += strspn(at, " \t");
    for (at += identifier_length(at); at < lexer->at; at += MAX(identifier_length(at), 1))
        if (identifier_length(at))
            add_mention(lexer, offset, MENTION_TEST, at);
}

static bool starts_with_any(const char *text, const char *const *starts)
{
    while (*starts && !g_str_has_prefix(text, *starts))
        starts++;
    return *starts;
}

static void note_pragma(Lexer *lexer, guint32 offset, const char *pragma)
{
    static const char *const stacked[] = {"pack",       "GCCvisibility", "clangattribute",
                                          "push_macro", "pop_macro",     NULL};
    static const char *const lasting[] = {"pack", "ms_struct", "options", "align", "redefine_extname", NULL};
    const char *push = strstr(pragma, "push");
    const char *pop = strstr(pragma, "pop");
    if (g_str_has_prefix(pragma, "pop_macro(\""))
        add_mention(lexer, offset, MENTION_POP, strchr(pragma, '"') + 1);
    if ((push || pop) && starts_with_any(pragma, stacked)) {
        lexer->depth.pushes += push && (!pop || push < pop) ? 1 : -1;
        lexer->depth.is_set &= !g_str_has_prefix(pragma, "pack(pop");
    } else if (starts_with_any(pragma, lasting)) {
        lexer->depth.is_set = !g_str_has_prefix(pragma, "pack()");
    }
}

static void end_branch(Lexer *lexer, bool is_last)
{
    GArray *open = lexer->conditionals;
    if (open->len == 0)
        return;
    Conditional *conditional = &g_array_index(open, Conditional, open->len - 1);
    if (memcmp(&conditional->after, &conditional->before, sizeof(Depth)) == 0)
        conditional->after = lexer->depth;
    lexer->depth = is_last ? conditional->after : conditional->before;
    if (open->len == 1) {
        lexer->may_be_guarded &= is_last;
        if (lexer->may_be_guarded && lexer->last)
            lexer->outline->guard = lexer->block;
    }
    g_array_set_size(open, open->len - is_last);
}

static void watch_for_guard(Lexer *lexer, guint32 offset, const char *line)
{
    bool opens = lexer->conditionals->len == 0 && g_str_has_prefix(line, "if");
    if (opens || lexer->has_just_opened)
        lexer->may_be_guarded = !lexer->last && g_str_has_prefix(line, "define");
    lexer->has_just_opened = opens;
    lexer->blocks += opens;
    lexer->block = opens ? offset : lexer->block;
}

static void note_directive(Lexer *lexer)
{
    guint32 offset = (guint32)(lexer->at - lexer->text);
    const char *line = read_directive(lexer);
    watch_for_guard(lexer, offset, line);
    if (g_str_has_prefix(line, "if") || g_str_has_prefix(line, "elif"))
        add_tests(lexer, offset);
    if (g_str_has_prefix(line, "if"))
        g_array_append_val(lexer->conditionals, ((Conditional){lexer->depth, lexer->depth}));
    else if (g_str_has_prefix(line, "el") || g_str_has_prefix(line, "endif"))
        end_branch(lexer, line[1] == 'n');
    else if (g_str_has_prefix(line, "include") || g_str_has_prefix(line, "import"))
        g_array_append_val(lexer->outline->includes, ((OutlineInclude){offset, context_of(lexer)}));
    else if (g_str_has_prefix(line, "undef"))
        add_mention(lexer, offset, MENTION_UNDEF, line + strlen("undef"));
    else if (g_str_has_prefix(line, "pragma"))
        note_pragma(lexer, offset, line + strlen("pragma"));
}

static void skip_raw_string(Lexer *lexer)
{
    int length = (int)strcspn(lexer->at, "(\n");
    g_autofree char *closer = g_strdup_printf(")%.*s\"", length, lexer->at);
    const char *close = strstr(lexer->at, closer);
    lexer->at = close ? close + strlen(closer) : lexer->at;
}

static void note_code(Lexer *lexer)
{
    char character = *lexer->at++;
    char previous = lexer->at - lexer->text > 1 ? lexer->at[-2] : ' ';
    Depth *depth = &lexer->depth;
    if (character == '"' && previous == 'R')
        skip_raw_string(lexer);
    else if (character == '"' || (character == '\'' && !g_ascii_isxdigit(previous)))
        skip_in_line(lexer, character);
    else if (character == '{')
        ++*(lexer->last == '"' && !depth->braces ? &depth->linkages : &depth->braces);
    else if (character == '}')
        --*(depth->linkages && !depth->braces ? &depth->linkages : &depth->braces);
    lexer->last = character;
}

static void mention_clear(void *data)
{
    g_free(((OutlineMention *)data)->name);
}

Outline *outline_new(const char *text, gsize size)
{
    Outline *outline = g_new0(Outline, 1);
    outline->guard = NO_GUARD;
    outline->includes = g_array_new(false, false, sizeof(OutlineInclude));
    outline->mentions = g_array_new(false, false, sizeof(OutlineMention));
    g_array_set_clear_func(outline->mentions, mention_clear);
    g_autoptr(GArray) conditionals = g_array_new(false, false, sizeof(Conditional));
    g_autoptr(GString) line = g_string_new(NULL);
    Lexer lexer = {
        outline,     text, text + text_mark_size(text, size), text + size, .conditionals = conditionals,
        .line = line};
    while (lexer.at < lexer.end) {
        if ((guchar)*lexer.at <= ' ')
            lexer.at++;
        else if (*lexer.at == '#')
            note_directive(&lexer);
        else if (!skip_comment(&lexer))
            note_code(&lexer);
    }
    if (lexer.may_be_guarded && lexer.blocks == 1 && !lexer.last)
        outline->guard = lexer.block;
    outline->pushes = lexer.depth.pushes + lexer.depth.is_set;
    return outline;
}

void outline_free(void *outline)
{
    g_array_unref(((Outline *)outline)->includes);
    g_array_unref(((Outline *)outline)->mentions);
    g_free(outline);
}

guint outline_includes_before(const Outline *outline, guint32 offset)
{
    guint count = outline->includes->len;
    while (count > 0 && g_array_index(outline->includes, OutlineInclude, count - 1).offset >= offset)
        count--;
    return count;
}
