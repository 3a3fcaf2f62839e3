#include "analyzer/extract/worker/pch/naming.h"

#include "analyzer/extract/cursor.h"
#include "db/base/paths.h"

#include <string.h>

/* What an argument of some type brings to a lookup. */
typedef struct {
    guint64 classes; /* as in Ask.has */
    guint64 own;     /* the same without its bases; 0 for no class */
    guint16 associated[MAX_ASSOCIATED];
    bool has_more;
} Argument;

struct Naming {
    Names *names;
    Parse *parse;
    const Order *order;
    Arena *arena;
    GHashTable *pieces, *scopes; /* an index plus 1, by a hash */
    GHashTable *namespaces;      /* the same, by clang's declaration */
    GHashTable *targets, *arguments;
};

Naming *naming_new(Names *names, Parse *parse, const Order *order)
{
    Naming *naming = g_new(Naming, 1);
    *naming = (Naming){names,
                       parse,
                       order,
                       arena_new(),
                       g_hash_table_new(NULL, NULL),
                       g_hash_table_new(NULL, NULL),
                       g_hash_table_new(NULL, NULL),
                       g_hash_table_new(NULL, NULL),
                       g_hash_table_new(NULL, NULL)};
    if (names->scopes->len == 0)
        g_array_append_val(names->scopes, ((Namespace){0, GLOBAL_SCOPE}));
    for (guint i = 0; i < names->scopes->len; i++)
        g_hash_table_insert(naming->scopes, GSIZE_TO_POINTER(g_array_index(names->scopes, Namespace, i).key),
                            GUINT_TO_POINTER(i + 1));
    return naming;
}

void naming_free(Naming *naming)
{
    arena_free(naming->arena);
    g_hash_table_unref(naming->pieces);
    g_hash_table_unref(naming->scopes);
    g_hash_table_unref(naming->namespaces);
    g_hash_table_unref(naming->targets);
    g_hash_table_unref(naming->arguments);
    g_free(naming);
}

/* The text of a precompiled file is not at hand, so each place in one is a piece. */
bool naming_place(Naming *naming, CXSourceLocation location, Spot *place)
{
    CXFile handle = NULL;
    clang_getExpansionLocation(location, &handle, NULL, NULL, &place->offset);
    SourceFile *file = parse_file(naming->parse, handle);
    if (!file)
        return false;
    guint64 text = file->is_toolchain ? file->key : order_text_at(naming->order, file, location);
    guint part = file->is_entered ? outline_includes_before(file_outline(naming->parse, file), place->offset)
                                  : place->offset;
    void *key = GSIZE_TO_POINTER(text + part);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(naming->pieces, key));
    if (!number) {
        Piece piece = {text,
                       place->offset,
                       file->is_toolchain,
                       !file->is_entered || naming->parse->request->kind == JOB_PRECOMPILE,
                       text != file->key,
                       false};
        number = g_array_append_val(naming->names->pieces, piece)->len;
        g_hash_table_insert(naming->pieces, key, GUINT_TO_POINTER(number));
    }
    place->piece = number - 1;
    return true;
}

static guint64 hash_spelling(guint64 seed, CXCursor cursor)
{
    CXString spelling = clang_getCursorSpelling(cursor);
    guint64 hash = key_of(seed, clang_getCString(spelling));
    clang_disposeString(spelling);
    return hash;
}

static guint32 intern_scope(Naming *naming, CXCursor namespace)
{
    guint32 parent = naming_scope(naming, clang_getCursorSemanticParent(namespace));
    if (clang_Cursor_isInlineNamespace(namespace) || clang_Cursor_isAnonymous(namespace))
        return parent;
    Namespace scope = {hash_spelling(g_array_index(naming->names->scopes, Namespace, parent).key, namespace),
                       parent};
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(naming->scopes, GSIZE_TO_POINTER(scope.key)));
    if (!number) {
        number = g_array_append_val(naming->names->scopes, scope)->len;
        g_hash_table_insert(naming->scopes, GSIZE_TO_POINTER(scope.key), GUINT_TO_POINTER(number));
    }
    return number - 1;
}

guint32 naming_scope(Naming *naming, CXCursor cursor)
{
    while (cursor.kind == CXCursor_NamespaceAlias) {
        Cursors parts = cursor_children(cursor, naming->arena);
        cursor = parts.count ? clang_getCursorReferenced(parts.at[parts.count - 1]) : clang_getNullCursor();
    }
    while (clang_isDeclaration(cursor.kind) && cursor.kind != CXCursor_Namespace)
        cursor = clang_getCursorSemanticParent(cursor);
    if (cursor.kind != CXCursor_Namespace)
        return GLOBAL_SCOPE;
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(naming->namespaces, cursor.data[0]));
    if (!number) {
        number = intern_scope(naming, cursor) + 1;
        g_hash_table_insert(naming->namespaces, (void *)cursor.data[0], GUINT_TO_POINTER(number));
    }
    return number - 1;
}

guint64 naming_name(const char *spelling)
{
    if (g_str_equal(spelling, "operator!="))
        return key_of(0, "operator==");
    static const char *const orderings[] = {"operator<", "operator>", "operator<=", "operator>=", NULL};
    return key_of(0, g_strv_contains(orderings, spelling) ? "operator<=>" : spelling);
}

/* Where its name is found: past extern "C", and past an enum that is not scoped. */
static CXCursor home_of(CXCursor declaration)
{
    CXCursor home = clang_getCursorSemanticParent(declaration);
    while (home.kind == CXCursor_LinkageSpec || home.kind == CXCursor_UnexposedDecl ||
           (home.kind == CXCursor_EnumDecl && !clang_EnumDecl_isScoped(home)))
        home = clang_getCursorSemanticParent(home);
    return home;
}

static Target describe(Naming *naming, CXCursor declaration)
{
    CXCursor home = home_of(declaration);
    Target target = {.is_in_namespace =
                         home.kind == CXCursor_Namespace || home.kind == CXCursor_TranslationUnit};
    bool is_member = cursor_is_class(home) || home.kind == CXCursor_ClassTemplate;
    if (!target.is_in_namespace && !is_member)
        return target;
    CXCursor pattern = clang_getSpecializedCursorTemplate(declaration);
    if (!is_member && !clang_Cursor_isNull(pattern))
        return *naming_target(naming, pattern);
    const char *spelling = take_string(clang_getCursorSpelling(declaration), naming->arena);
    unsigned offset = 0;
    const SourceFile *file =
        parse_file_at(naming->parse, clang_getCursorLocation(clang_getCanonicalCursor(declaration)), &offset);
    target.name = naming_name(spelling);
    target.entity = key_of((file ? file->key : 0) + offset, spelling);
    target.owner = is_member ? naming_target(naming, home)->entity : 0;
    target.scope = naming_scope(naming, home);
    target.is_function = cursor_is_function(declaration) || declaration.kind == CXCursor_FunctionTemplate;
    target.is_operator =
        g_str_has_prefix(spelling, "operator") && identifier_length(spelling) == strlen("operator");
    return target;
}

const Target *naming_target(Naming *naming, CXCursor declaration)
{
    static const Target nothing = {0};
    if (!clang_isDeclaration(declaration.kind))
        return &nothing;
    const Target *known = g_hash_table_lookup(naming->targets, declaration.data[0]);
    if (known)
        return known;
    Target target = describe(naming, declaration);
    Target *kept = arena_copy(naming->arena, &target, sizeof target);
    g_hash_table_insert(naming->targets, (void *)declaration.data[0], kept);
    return kept;
}

guint64 naming_definition(guint64 entity)
{
    return ~entity;
}

CXCursor naming_class_in(CXType type)
{
    CXCursor class = clang_getTypeDeclaration(type_core(clang_getCanonicalType(type)));
    bool is_class =
        cursor_is_class(class) || class.kind == CXCursor_EnumDecl || class.kind == CXCursor_ClassTemplate;
    return is_class ? class : clang_getNullCursor();
}

/* The instantiations of one template count as one class. */
static guint64 hash_class(Naming *naming, CXCursor class)
{
    guint32 scope = naming_scope(naming, class);
    return hash_spelling(g_array_index(naming->names->scopes, Namespace, scope).key, class) &
           ~(guint64)CLASS_FLAGS;
}

static bool is_built_in(CXType core)
{
    return core.kind >= CXType_Void && core.kind <= CXType_LongDouble;
}

static enum CXChildVisitResult count_required(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                              CXClientData data)
{
    *(guint *)data +=
        cursor.kind == CXCursor_ParmDecl && clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(cursor));
    return CXChildVisit_Continue;
}

/* A parameter such as `list<T>` is deduced from the argument as it stands. */
static guint64 needs_of(Naming *naming, CXType parameter, CXCursor class, bool is_template)
{
    guint64 ways = parameter.kind == CXType_Pointer ? CLASS_POINTER : 0;
    if (clang_Cursor_isNull(class))
        return is_built_in(type_core(parameter)) ? CLASS_BUILT_IN | CLASS_CONVERTED | ways : 0;
    return hash_class(naming, class) |
           (is_template && class.kind == CXCursor_ClassTemplate ? 0 : CLASS_CONVERTED | ways);
}

void naming_parameters(Naming *naming, CXCursor function, Offer *offer)
{
    CXType type = clang_getCursorType(function);
    int count = clang_getNumArgTypes(type);
    bool is_template = function.kind == CXCursor_FunctionTemplate;
    bool has_pack = is_template && strstr(take_string(clang_getTypeSpelling(type), naming->arena), "...");
    guint required = 0;
    if (!has_pack)
        clang_visitChildren(function, count_required, &required);
    offer->least = (guint8)MIN(required, (guint)CLAMP(count, 0, G_MAXUINT8));
    offer->most =
        has_pack || clang_isFunctionTypeVariadic(type) ? G_MAXUINT8 : (guint8)CLAMP(count, 0, G_MAXUINT8);
    for (int i = 0; i < count; i++) {
        CXType parameter = type_referent(clang_getArgType(type, (unsigned)i));
        CXCursor class = naming_class_in(parameter);
        if (i < COMPARED_ARGUMENTS)
            offer->needs[i] = needs_of(naming, parameter, class, is_template);
        if (!clang_Cursor_isNull(class) && naming_scope(naming, class) == offer->scope)
            offer->flags |= OFFER_BY_ARGUMENT;
    }
}

/* False if there is no room. */
static bool associate(guint16 *associated, guint32 number)
{
    for (guint i = 0; i < MAX_ASSOCIATED && number <= G_MAXUINT16; i++) {
        if (!associated[i] || associated[i] == number) {
            associated[i] = (guint16)number;
            return true;
        }
    }
    return false;
}

static bool associate_all(guint16 *associated, const Argument *argument)
{
    bool fits = !argument->has_more;
    for (guint i = 0; i < MAX_ASSOCIATED && argument->associated[i]; i++)
        fits &= associate(associated, argument->associated[i]);
    return fits;
}

static const Argument *argument_of(Naming *naming, CXType type);

static void add_associated(Naming *naming, Argument *argument, CXType type)
{
    argument->has_more |= !associate_all(argument->associated, argument_of(naming, type));
}

/* guint64: a class and all its bases. */
static void list_classes(Naming *naming, CXType type, GArray *classes)
{
    g_array_append_vals(classes, &(guint64){hash_class(naming, naming_class_in(type))}, 1);
    Cursors bases = type_bases(type, naming->arena);
    for (guint i = 0; i < bases.count; i++)
        list_classes(naming, cursor_type(bases.at[i]), classes);
}

static void describe_class(Naming *naming, Argument *argument, CXType core, CXCursor class)
{
    g_autoptr(GArray) classes = g_array_new(false, false, sizeof(guint64));
    list_classes(naming, core, classes);
    argument->classes = content_hash(classes->data, classes->len * sizeof(guint64)) & ~(guint64)CLASS_FLAGS;
    argument->classes |= class.kind == CXCursor_EnumDecl ? CLASS_BUILT_IN : 0;
    for (guint i = 0; i < classes->len; i++)
        g_array_append_vals(naming->names->kinships,
                            &(guint64){names_kinship(argument->classes, g_array_index(classes, guint64, i))},
                            1);
    argument->own = hash_class(naming, class);
    g_array_append_vals(naming->names->kinships, &(guint64){names_kinship(argument->own, argument->own)}, 1);
    argument->has_more = !associate(argument->associated, naming_scope(naming, class) + 1);
    for (int i = 0, count = clang_Type_getNumTemplateArguments(core); i < count; i++)
        add_associated(naming, argument, clang_Type_getTemplateArgumentAsType(core, (unsigned)i));
    Cursors bases = type_bases(core, naming->arena);
    for (guint i = 0; i < bases.count; i++)
        add_associated(naming, argument, cursor_type(bases.at[i]));
}

static const Argument *argument_of(Naming *naming, CXType type)
{
    CXType core = type_core(clang_getCanonicalType(type));
    Argument *argument = g_hash_table_lookup(naming->arguments, core.data[0]);
    if (argument)
        return argument;
    argument = ARENA_NEW(naming->arena, Argument, 1);
    g_hash_table_insert(naming->arguments, core.data[0], argument);
    CXCursor class = naming_class_in(core);
    if (!clang_Cursor_isNull(class)) {
        describe_class(naming, argument, core, class);
        return argument;
    }
    argument->classes = core.kind == CXType_Dependent
                            ? ANY_CLASS
                            : CLASS_BUILT_IN | (core.kind == CXType_NullPtr) * CLASS_POINTER;
    for (int i = 0; i < clang_getNumArgTypes(core); i++)
        add_associated(naming, argument, clang_getArgType(core, (unsigned)i));
    if (core.kind == CXType_FunctionProto)
        add_associated(naming, argument, clang_getResultType(core));
    return argument;
}

void naming_argument(Naming *naming, CXType type, CXType taken, guint64 ways, Ask *ask)
{
    const Argument *argument = argument_of(naming, type);
    CXType value = type_referent(type);
    bool is_pointer = value.kind == CXType_Pointer || type_is_array(value);
    bool is_exact = !ways && argument->own && type_same(type_core(taken), type_core(type));
    if (ask->count < COMPARED_ARGUMENTS)
        ask->has[ask->count] =
            is_exact ? argument->own : ways | argument->classes | is_pointer * CLASS_BUILT_IN;
    ask->count++;
    if (!associate_all(ask->associated, argument))
        ask->flags |= ASK_MANY;
}
