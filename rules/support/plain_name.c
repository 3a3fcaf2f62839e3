#include "rules/support/plain_name.h"

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* The C++ runtime's demangler. Its header is for C++ alone. */
char *demangle(const char *name, char *buffer, size_t *length, int *status) __asm__("__cxa_demangle");

static bool is_word(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_' || letter == '$' || (guchar)letter >= 0x80;
}

static const char *after_word(const char *at)
{
    while (is_word(*at))
        at++;
    return at;
}

static const char *after_blanks(const char *at)
{
    return at + strspn(at, " \t\r\n");
}

static bool starts_operator(const char *at)
{
    return g_str_has_prefix(at, "operator") && !is_word(at[strlen("operator")]);
}

/* The length of the operator's sign at `at`, or 0. */
static gsize sign_length(const char *at)
{
    static const char *const signs[] = {
        "<=>", "<<=", ">>=", "->*", "()", "[]", "<<", ">>", "<=", ">=", "==", "!=", "&&",
        "||",  "++",  "--",  "->",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "\"\""};
    /* "operator<<int>" is operator< with a template's argument. */
    if (g_str_has_prefix(at, "<<") && is_word(at[2]))
        return 1;
    for (gsize i = 0; i < G_N_ELEMENTS(signs); i++)
        if (g_str_has_prefix(at, signs[i]))
            return strlen(signs[i]);
    return *at && strchr("<>=!&|+-*/%^~,", *at);
}

/* Past the bracket that closes the one at `at`. Within round brackets, an angle may be a comparison. */
static const char *after_group(const char *at)
{
    GString *open = g_string_new(NULL);
    do {
        char last = open->len ? open->str[open->len - 1] : '<';
        if (starts_operator(at)) {
            at += strlen("operator");
            at += sign_length(at);
            continue;
        }
        if (strchr("([{", *at) || (*at == '<' && last == '<'))
            g_string_append_c(open, *at);
        else if (*at == '>' ? last == '<' : strchr(")]}", *at) != NULL)
            g_string_truncate(open, open->len - 1);
        at = MAX(at + 1, after_word(at));
    } while (open->len && *at);
    g_string_free(open, TRUE);
    return at;
}

/* A conversion is known by the last word of its type, as spellings of one type differ before that. */
static const char *read_operator(const char *at, GString *part)
{
    g_string_assign(part, "operator");
    at = after_blanks(at + part->len);
    gsize length = sign_length(at);
    if (length) {
        g_string_append_len(part, at, (gssize)length);
        bool is_literal = *at == '"';
        at = after_blanks(at + length);
        const char *end = is_literal ? after_word(at) : at;
        g_string_append_len(part, at, end - at);
        return end;
    }
    for (; *at && !strchr("(<.@", *at) && !(*at == '[' && at[1] != ']'); at = MAX(at + 1, after_word(at))) {
        g_autofree char *word = g_strndup(at, (gsize)(after_word(at) - at));
        if (*word && !g_str_equal(word, "const") && !g_str_equal(word, "volatile"))
            g_string_printf(part, "operator %s", word);
        if (*at == '[')
            g_string_append(part, "[]");
    }
    return at;
}

/* "{lambda(int)#1}" and "<lambda(int)>" are GCC's, "$_0" and "'lambda'" are clang's, and "(lambda)" is ours.
 */
static const char *after_lambda(const char *at)
{
    if (*at && strchr("{<(", *at) && g_str_has_prefix(at + 1, "lambda"))
        return after_group(at);
    if (g_str_has_prefix(at, "'lambda") && strchr(at + 1, '\''))
        return strchr(at + 1, '\'') + 1;
    return g_str_has_prefix(at, "$_") && g_ascii_isdigit(at[2]) ? after_word(at) : NULL;
}

static bool is_unnamed_scope(const char *at)
{
    return *at && strchr("({", *at) &&
           (g_str_has_prefix(at + 1, "anonymous") || g_str_has_prefix(at + 1, "unnamed"));
}

/* Reads what lies between two "::", up to its arguments. `part` stays empty for a scope that symbols lack. */
static const char *read_part(const char *at, GString *part)
{
    static const char *const inline_namespaces[] = {"__cxx11", "__1", "_V2", NULL};
    const char *end = after_lambda(at);
    g_string_assign(part, end ? "(lambda)" : "");
    if (end || is_unnamed_scope(at))
        return end ? end : after_group(at);
    if (starts_operator(at))
        return read_operator(at, part);
    end = after_word(at + (*at == '~'));
    g_string_append_len(part, at, end - at);
    if (g_strv_contains(inline_namespaces, part->str))
        g_string_truncate(part, 0);
    return end;
}

/* In "void (*pick(int))(int)" and "void (anonymous namespace)::die()", the bracket starts the function's
 * name. */
static bool starts_trimming(const char *at, bool follows_blank)
{
    if (g_str_has_prefix(at, "(*") || g_str_has_prefix(at, "(&") || (follows_blank && is_unnamed_scope(at)))
        return false;
    return *at && strchr("<[(", *at);
}

/* Skips template arguments, tags, parameters and qualifiers. */
static const char *after_trimmings(const char *at, bool *has_parameters)
{
    static const char *const qualifiers[] = {"const", "volatile", "noexcept", "restrict", "mutable", NULL};
    for (;;) {
        const char *next = after_blanks(at);
        g_autofree char *word = g_strndup(next, (gsize)(after_word(next) - next));
        if (starts_trimming(next, next != at)) {
            *has_parameters |= *next == '(';
            at = after_group(next);
        } else if (g_strv_contains(qualifiers, word) || *next == '&') {
            at = MAX(next + 1, after_word(next));
        } else {
            return at;
        }
    }
}

/* Reads one qualified name or type into `name`. */
static const char *read_name(const char *at, GString *name, bool *has_parameters)
{
    g_autoptr(GString) part = g_string_new(NULL);
    for (g_string_truncate(name, 0);; at += 2) {
        *has_parameters = false;
        at = after_trimmings(read_part(at, part), has_parameters);
        if (part->len)
            g_string_append_printf(name, "%s%s", name->len ? "::" : "", part->str);
        if (!g_str_has_prefix(at, "::"))
            return at;
    }
}

static bool is_type_with_operand(const char *name)
{
    return g_str_equal(name, "decltype") || g_str_equal(name, "typeof") || g_str_equal(name, "__attribute__");
}

/* The function is the first name with parameters, or else the last. So a frame's number and address, a return
 * type and words such as "thunk to" fall away. */
static char *function_in(const char *text)
{
    g_autoptr(GString) name = g_string_new(NULL);
    char *last = g_strdup("");
    for (const char *at = text; *at && !strchr(".@+", *at);) {
        bool has_parameters = false;
        const char *end = strchr(" \t*'`\"", *at) ? at : read_name(at, name, &has_parameters);
        if (end > at && name->len && !is_type_with_operand(name->str)) {
            g_free(last);
            last = g_strdup(name->str);
            if (has_parameters)
                break;
        }
        at = MAX(end, at + 1);
    }
    return last;
}

/* A lambda that has become a function pointer is called through a member that the source lacks. */
char *plain_name(const char *text)
{
    g_autofree char *name = function_in(text);
    char *demangled = g_str_has_prefix(name, "_Z") ? demangle(name, NULL, NULL, NULL) : NULL;
    char *plain = demangled ? function_in(demangled) : g_steal_pointer(&name);
    free(demangled);
    if (g_str_has_suffix(plain, "(lambda)::_FUN") || g_str_has_suffix(plain, "(lambda)::__invoke"))
        *g_strrstr(plain, "::") = '\0';
    return plain;
}
