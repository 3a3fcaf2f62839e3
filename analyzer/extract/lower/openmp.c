/* OpenMP. libclang hides the statement under a directive, so a unit is parsed without them, and each region
 * runs in line. Only `critical` matters then, and it is read from the text above its statement. */
#include "analyzer/extract/lower/lower.h"

#include <string.h>

/* The name in the directive, "" if it has none, or NULL if the line is no `omp critical`. */
static char *critical_name(const char *line)
{
    if (!strstr(line, "critical"))
        return NULL;
    g_autoptr(GRegex) directive =
        g_regex_new("^(?:#\\s*pragma\\s|_Pragma\\s*\\(\\s*\")\\s*omp\\s+critical\\b\\s*(?:\\(\\s*(\\w+))?",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(directive, line, 0, &match))
        return NULL;
    return g_match_info_fetch(match, 1);
}

/* Whether a directive above this line can still belong to the statement below it. */
static bool is_passed_over(const char *line)
{
    if (*line == '#')
        return !g_str_has_prefix(line + 1 + strspn(line + 1, " \t"), "el");
    return !*line || g_str_has_prefix(line, "//") ||
           (g_str_has_prefix(line, "/*") && g_str_has_suffix(line, "*/"));
}

static char *directive_above(const char *file, const char *statement)
{
    for (const char *end = statement;; end--) {
        const char *start = end;
        while (start > file && start[-1] != '\n')
            start--;
        g_autofree char *line = g_strstrip(g_strndup(start, (gsize)(end - start)));
        /* What follows a _Pragma on its line is the statement that it is for. */
        char *name = *line == '#' || g_str_has_suffix(line, "\")") ? critical_name(line) : NULL;
        if (name || start == file || !is_passed_over(line))
            return name;
        end = start;
    }
}

void enter_critical(Lowering *in, CXCursor statement)
{
    if (!in->entities->options->has_openmp || in->function->is_system ||
        (!clang_isStatement(statement.kind) && !clang_isExpression(statement.kind)))
        return;
    const char *file;
    const char *text = entities_text_expanded(in->entities, cursor_start(statement), &file);
    g_autofree char *name = text == in->critical ? NULL : directive_above(file, text);
    if (!name)
        return;
    in->critical = text;
    g_autofree char *title = *name ? g_strdup_printf("omp critical(%s)", name) : g_strdup("omp critical");
    Entity *variable = entity_named(in->entities, SYMBOL_VARIABLE, title);
    variable->is_system = false;
    variable->flags = SYMBOL_EXTERNAL;
    Draft *draft = in->draft;
    ValueId lock = draft_symbol(draft, VALUE_GLOBAL, 0, variable);
    draft_emit(draft, draft_call(draft, statement, builtin_value(in, "omp_set_lock"), &lock, 1));
    DraftOp release = draft_call(draft, statement, builtin_value(in, "omp_unset_lock"), &lock, 1);
    release.at_end = true;
    draft_push(draft, release);
}
