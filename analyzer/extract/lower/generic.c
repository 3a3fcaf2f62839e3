/* _Generic. libclang shows all of its associations, and neither their types nor which one was chosen. So the
 * types are read from the text. */
#include "analyzer/extract/lower/lower.h"
#include "db/base/text.h"

#include <string.h>

typedef enum { FITS_NOT, FITS_PERHAPS, FITS, FITS_BY_DEFAULT } Fit;

/* The words and signs of a type, sorted, without those that can be left out. `is_spelled_out` says whether it
 * names no typedef. */
static char *normal_form(const char *text, bool *is_spelled_out)
{
    static const char *const keywords[] = {"void",     "char",   "short", "long",     "unsigned",
                                           "float",    "double", "const", "volatile", "_Bool",
                                           "_Complex", "signed", NULL};
    static const char *const tags[] = {"struct", "union", NULL};
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    bool is_tag = false;
    *is_spelled_out = true;
    for (const char *at = text; *at; at += MAX(identifier_length(at), 1)) {
        g_autofree char *word = g_strndup(at, MAX(identifier_length(at), 1));
        if (g_ascii_isspace(*at) || *at == '\\' || strcmp(word, "int") == 0 ||
            (strcmp(word, "signed") == 0 && !strstr(text, "char")))
            continue;
        *is_spelled_out &=
            is_tag || *at == '*' || g_strv_contains(keywords, word) || g_strv_contains(tags, word);
        is_tag = g_strv_contains(tags, word);
        g_ptr_array_add(words, g_steal_pointer(&word));
    }
    strings_sort(words);
    g_ptr_array_add(words, NULL);
    return g_strjoinv(" ", (char **)words->pdata);
}

static bool is_spelled(Lowering *in, CXType type, const char *form)
{
    bool is_spelled_out;
    g_autofree char *own = normal_form(
        take_string(clang_getTypeSpelling(clang_getUnqualifiedType(type)), in->arena), &is_spelled_out);
    return strcmp(own, form) == 0;
}

static Fit fit_of(Lowering *in, const char *written, CXType type)
{
    bool is_spelled_out;
    g_autofree char *form = normal_form(written, &is_spelled_out);
    if (strcmp(form, "default") == 0)
        return FITS_BY_DEFAULT;
    CXType canonical = clang_getCanonicalType(type);
    if (is_spelled(in, type, form) || is_spelled(in, canonical, form))
        return FITS;
    return is_spelled_out && canonical.kind != CXType_Enum ? FITS_NOT : FITS_PERHAPS;
}

/* What stands before the colon of each association. */
static GPtrArray *written_types(const char *text)
{
    GPtrArray *types = g_ptr_array_new_with_free_func(g_free);
    const char *start = NULL;
    const char *at = text + strcspn(text, "(");
    for (int depth = 0; *at; at = MAX(text_skip_quoted(at), at + 1)) {
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        if (depth == 0)
            break;
        if (depth == 1 && *at == ':' && start)
            g_ptr_array_add(types, g_strndup(start, (gsize)(at - start)));
        if (depth == 1 && (*at == ',' || *at == ':'))
            start = *at == ',' ? at + 1 : NULL;
    }
    return types;
}

/* Those that may be the chosen one. It has the type of the whole. */
static Cursors candidates(Lowering *in, CXCursor expression, Cursors operands)
{
    g_autoptr(GPtrArray) types =
        written_types(entities_text_spelled(in->entities, clang_getCursorLocation(expression), NULL));
    Cursors found = {operands.at + 1, 0};
    for (guint i = 1; i < operands.count; i++) {
        Fit fit = types->len + 1 == operands.count
                      ? fit_of(in, types->pdata[i - 1], clang_getCursorType(operands.at[0]))
                      : FITS_PERHAPS;
        if (fit == FITS_NOT || !type_same(cursor_type(operands.at[i]), cursor_type(expression)))
            continue;
        if (fit == FITS)
            return (Cursors){operands.at + i, 1};
        found.at[found.count++] = operands.at[i];
    }
    return found;
}

static Lowered lower_any(Lowering *in, CXCursor expression, Cursors arms)
{
    Draft *draft = in->draft;
    CXType type = cursor_type(expression);
    ValueId result = draft_new_local(draft);
    guint32 after = draft_new_block(draft);
    for (guint i = 0; i < arms.count; i++) {
        guint32 taken = draft_new_block(draft);
        guint32 next = draft_new_block(draft);
        guint32 scope = draft->scope;
        draft_branch(draft, clang_getNullCursor(), i + 1 < arms.count ? 0 : draft_constant(draft, 1), taken,
                     next);
        draft_enter(draft, taken);
        initialise(in, result, type, arms.at[i]);
        draft_close(draft, scope, expression);
        draft_jump(draft, after);
        draft_enter(draft, next);
    }
    draft_fall_into(draft, after);
    return type_is_function(type) ? (Lowered){draft_load(draft, result), false} : (Lowered){result, true};
}

Lowered lower_generic(Lowering *in, CXCursor expression, ValueId into)
{
    gint64 number;
    Cursors operands = cursor_operands(expression, in->arena);
    Cursors arms = operands.count ? candidates(in, expression, operands) : operands;
    if (arms.count == 1)
        return lower(in, arms.at[0], into);
    if (type_width(cursor_type(expression)) && cursor_constant(expression, &number))
        return (Lowered){draft_constant(in->draft, number), false};
    return lower_any(in, expression, arms);
}
