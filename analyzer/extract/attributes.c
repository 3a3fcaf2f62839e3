#include "analyzer/extract/attributes.h"

#include <string.h>

static const struct {
    const char *spelled, *meaning;
} thread_safety_names[] = {
    {"acquire_capability", "acquire"},
    {"exclusive_lock_function", "acquire"},
    {"acquire_shared_capability", "acquire_shared"},
    {"shared_lock_function", "acquire_shared"},
    {"try_acquire_capability", "try_acquire"},
    {"exclusive_trylock_function", "try_acquire"},
    {"release_capability", "release"},
    {"release_shared_capability", "release"},
    {"release_generic_capability", "release"},
    {"unlock_function", "release"},
};

static char *copy_text(const char *text, gsize length, Arena *arena)
{
    return memcpy(arena_alloc(arena, length + 1), text, length);
}

/* Without its vendor prefix and its optional underscores. */
static const char *attribute_name(Entities *entities, CXCursor attribute)
{
    CXSourceLocation start = clang_getCursorLocation(attribute);
    const char *name = token_at(entities->unit, start, entities->arena);
    const char *text = entities_text_spelled(entities, start, NULL);
    text += identifier_length(text);
    if (g_str_has_prefix(text, "::"))
        name = copy_text(text + 2, identifier_length(text + 2), entities->arena);
    gsize length = strlen(name);
    if (length > 4 && g_str_has_prefix(name, "__") && g_str_has_suffix(name, "__"))
        return copy_text(name + 2, length - 4, entities->arena);
    return name;
}

/* With its macros expanded, and without its body or initialiser. */
static const char *printed(CXCursor declaration, Arena *arena)
{
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(declaration);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_SuppressInitializers, 1);
    const char *text = take_string(clang_getCursorPrettyPrinted(declaration, policy), arena);
    clang_PrintingPolicy_dispose(policy);
    return text;
}

/* What follows "NAME(" in the printed declaration, or "". */
static const char *printed_argument(CXCursor declaration, const char *name, Arena *arena)
{
    const char *text = printed(declaration, arena);
    gsize length = strlen(name);
    for (const char *at = strstr(text, name); at; at = strstr(at + 1, name))
        if (at > text && (at[-1] == '(' || at[-1] == ':') && at[length] == '(')
            return at + length + 1;
    return "";
}

/* A parameter becomes its number, counted from 1, and a path its last name. */
static void append_lock_operand(GString *out, CXCursor function, const char *text)
{
    const char *name = text + strlen(text);
    while (name > text && identifier_length(name - 1))
        name--;
    for (int i = 0; i < clang_Cursor_getNumArguments(function); i++) {
        if (*name && cursor_is_named(clang_Cursor_getArgument(function, (unsigned)i), name)) {
            g_string_append_printf(out, "%d\n", i + 1);
            return;
        }
    }
    g_string_append_printf(out, "%s\n", *name ? name : "this");
}

/* The arguments have no cursors, so they are read from where the attribute or its macro is written. */
static void append_thread_safety(GString *out, CXCursor function, const char *text, const char *meaning)
{
    text += strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_: ");
    g_autofree char *list = *text == '(' ? g_strndup(text + 1, strcspn(text + 1, "()")) : g_strdup("");
    g_auto(GStrv) arguments = g_strsplit(list, ",", -1);
    guint first = 0;
    if (strcmp(meaning, "try_acquire") == 0 && arguments[0]) {
        const char *success = g_strstrip(arguments[first++]);
        meaning = strcmp(success, "0") == 0 || strcmp(success, "false") == 0 ? "try_acquire_zero" : meaning;
    }
    guint count = g_strv_length(arguments);
    for (guint i = first; i < MAX(count, first + 1); i++) {
        g_string_append_printf(out, "%s ", meaning);
        append_lock_operand(out, function, i < count ? g_strstrip(arguments[i]) : "");
    }
}

static guint32 priority_of(CXCursor declaration, const char *name, Arena *arena)
{
    const char *text = printed_argument(declaration, name, arena);
    if (!*text)
        text = printed_argument(clang_getCanonicalCursor(declaration), name, arena);
    return (guint32)g_ascii_strtoull(text, NULL, 10);
}

static void add_attribute(Entities *entities, CXCursor function, CXCursor attribute,
                          FunctionAttributes *found, GString *locks)
{
    const char *name = attribute_name(entities, attribute);
    bool at_load = strcmp(name, "constructor") == 0;
    bool at_unload = strcmp(name, "destructor") == 0;
    found->no_return |= strcmp(name, "noreturn") == 0 || strcmp(name, "_Noreturn") == 0;
    found->weak |= strcmp(name, "weak") == 0;
    found->at_load |= at_load;
    found->at_unload |= at_unload;
    if (at_load || at_unload)
        found->priority = priority_of(function, name, entities->arena);
    for (gsize i = 0; i < G_N_ELEMENTS(thread_safety_names); i++)
        if (strcmp(name, thread_safety_names[i].spelled) == 0)
            append_thread_safety(locks, function,
                                 entities_text_expanded(entities, cursor_start(attribute), NULL),
                                 thread_safety_names[i].meaning);
}

FunctionAttributes function_attributes(Entities *entities, CXCursor function)
{
    FunctionAttributes found = {0};
    if (!clang_Cursor_hasAttrs(function))
        return found;
    g_autoptr(GString) locks = g_string_new(NULL);
    Cursors children = cursor_children(function, entities->arena);
    for (guint i = 0; i < children.count; i++)
        if (children.at[i].kind == CXCursor_UnexposedAttr)
            add_attribute(entities, function, children.at[i], &found, locks);
    found.thread_safety = locks->len ? arena_string(entities->arena, locks->str) : NULL;
    return found;
}

/* Before C++17 the type does not say what noexcept(expression) came to; only its spelling can. */
static guint32 computed_exception_flags(CXCursor function, Arena *arena)
{
    if (clang_getExceptionSpecificationType(cursor_type(function)) ==
        CXCursor_ExceptionSpecificationKind_BasicNoexcept)
        return SYMBOL_NOEXCEPT;
    const char *spelling = take_string(clang_getTypeSpelling(clang_getCursorType(function)), arena);
    if (strstr(spelling, "noexcept(false)"))
        return SYMBOL_MAY_THROW;
    return strstr(spelling, "noexcept(true)") ? SYMBOL_NOEXCEPT : 0;
}

guint32 function_exception_flags(CXCursor function, Arena *arena)
{
    switch (clang_getCursorExceptionSpecificationType(function)) {
    case CXCursor_ExceptionSpecificationKind_BasicNoexcept:
    case CXCursor_ExceptionSpecificationKind_DynamicNone:
    case CXCursor_ExceptionSpecificationKind_NoThrow:
        return SYMBOL_NOEXCEPT;
    case CXCursor_ExceptionSpecificationKind_ComputedNoexcept:
        return computed_exception_flags(function, arena);
    case CXCursor_ExceptionSpecificationKind_Unevaluated:
        return function.kind == CXCursor_Destructor ? SYMBOL_NOEXCEPT : 0;
    default:
        return 0;
    }
}

/* The string that the attribute is given, or NULL. */
static const char *quoted_argument(Entities *entities, CXCursor declaration, const char *name)
{
    const char *text = printed_argument(declaration, name, entities->scratch);
    gsize length = *text == '"' ? strcspn(text + 1, "\"") : 0;
    return length ? copy_text(text + 1, length, entities->arena) : NULL;
}

static bool has_attribute(Entities *entities, Cursors children, const char *name)
{
    for (guint i = 0; i < children.count; i++)
        if (children.at[i].kind == CXCursor_UnexposedAttr &&
            strcmp(attribute_name(entities, children.at[i]), name) == 0)
            return true;
    return false;
}

const char *function_linker_name(Entities *entities, CXCursor declaration)
{
    if (!clang_Cursor_hasAttrs(declaration) || !clang_Cursor_isNull(clang_getCursorDefinition(declaration)))
        return NULL;
    Cursors children = cursor_children(declaration, entities->arena);
    for (guint i = 0; i < children.count; i++)
        if (children.at[i].kind == CXCursor_AsmLabelAttr)
            return take_string(clang_getCursorSpelling(children.at[i]), entities->arena);
    if (clang_getCursorLinkage(declaration) == CXLinkage_External ||
        !has_attribute(entities, children, "weakref"))
        return NULL;
    const char *name = quoted_argument(entities, declaration, "alias");
    return name ? name : quoted_argument(entities, declaration, "weakref");
}

/* The declaration that the pragma makes stands at its first name, and shows no attributes. `operator==` is
 * none. */
static const char *pragma_weak_target(Entities *entities, CXCursor declaration)
{
    const char *text = entities_text_spelled(entities, clang_getCursorLocation(declaration), NULL);
    text += identifier_length(text);
    text += strspn(text, " \t");
    if (*text != '=')
        return NULL;
    text += 1 + strspn(text + 1, " \t");
    return identifier_length(text) ? copy_text(text, identifier_length(text), entities->arena) : NULL;
}

Forward function_alias(Entities *entities, CXCursor declaration)
{
    Forward none = {.kind = FORWARD_NONE};
    if (!clang_Cursor_hasAttrs(declaration))
        return none;
    Forward found = {FORWARD_DIRECT, declaration, pragma_weak_target(entities, declaration), true};
    if (found.target_name)
        return found;
    Cursors children = cursor_children(declaration, entities->scratch);
    bool is_resolved = has_attribute(entities, children, "ifunc");
    if ((!is_resolved && !has_attribute(entities, children, "alias")) ||
        has_attribute(entities, children, "weakref"))
        return none;
    found.kind = is_resolved ? FORWARD_RESOLVED : FORWARD_DIRECT;
    found.target_name = quoted_argument(entities, declaration, is_resolved ? "ifunc" : "alias");
    found.is_weak = has_attribute(entities, children, "weak");
    return found.target_name ? found : none;
}

Entity *variable_cleanup(Entities *entities, CXCursor variable)
{
    if (!clang_Cursor_hasAttrs(variable))
        return NULL;
    const char *text = printed_argument(variable, "cleanup", entities->arena);
    if (!*text)
        return NULL;
    const CXCursor *function =
        g_hash_table_lookup(entities->top_level, copy_text(text, identifier_length(text), entities->arena));
    entities->missed_declaration |= !function;
    return function ? entity_of(entities, SYMBOL_FUNCTION, *function) : NULL;
}

static bool has_any_attribute(Entities *entities, CXCursor variable, const char *const *names)
{
    Cursors children =
        clang_Cursor_hasAttrs(variable) ? cursor_children(variable, entities->arena) : (Cursors){0};
    for (guint i = 0; i < children.count; i++)
        if (children.at[i].kind == CXCursor_UnexposedAttr &&
            g_strv_contains(names, attribute_name(entities, children.at[i])))
            return true;
    return false;
}

bool variable_is_replaceable(Entities *entities, CXCursor variable)
{
    static const char *const names[] = {
        "weak", "weakref", "alias", "selectany", "section", "loader_uninitialized", NULL};
    return has_any_attribute(entities, variable, names);
}

bool variable_is_constinit(Entities *entities, CXCursor variable)
{
    static const char *const names[] = {"constinit", "require_constant_initialization", NULL};
    return has_any_attribute(entities, variable, names);
}

guint32 variable_priority(CXCursor variable, Arena *arena)
{
    return clang_Cursor_hasAttrs(variable) ? priority_of(variable, "init_priority", arena) : 0;
}

bool declaration_is_constexpr(CXCursor declaration, Arena *arena)
{
    const char *text = printed(declaration, arena);
    return g_str_has_prefix(text, "constexpr ") || strstr(text, " constexpr ") || strstr(text, "consteval ");
}

bool variable_is_constexpr(CXCursor variable, Arena *arena)
{
    return clang_isConstQualifiedType(cursor_type(variable)) && declaration_is_constexpr(variable, arena);
}

/* libclang shows a variable template and its partial specialisations as it does the full ones. */
bool variable_is_specialised(Entities *entities, CXCursor variable)
{
    return cursor_is_variable_instance(variable) &&
           g_regex_match_simple("^template\\s*<\\s*>",
                                entities_text_spelled(entities, cursor_start(variable), NULL), G_REGEX_RAW,
                                G_REGEX_MATCH_ANCHORED);
}
