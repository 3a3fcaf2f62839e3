#include "analyzer/extract/symbols.h"

#include "analyzer/extract/attributes.h"
#include "analyzer/extract/class.h"
#include "analyzer/extract/overload.h"

#include <string.h>

typedef struct {
    LinkKind kind;
    Entity *entity;
} EntityLink;

static void add_link(GArray *links, LinkKind kind, Entity *entity)
{
    EntityLink link = {kind, entity};
    g_array_append_val(links, link);
}

static void add_method(Entities *entities, GArray *links, LinkKind kind, CXCursor method)
{
    if (!clang_Cursor_isNull(method))
        add_link(links, kind, entity_of(entities, SYMBOL_FUNCTION, method));
}

/* A system class's virtual methods are left out: they are not the project's code, and there are many. */
static GArray *links_of_type(Entities *entities, Entity *type)
{
    GArray *links = g_array_new(FALSE, FALSE, sizeof(EntityLink));
    const Class *class = class_of(entities, cursor_type(type->cursor));
    if (!class)
        return links;
    for (guint i = 0; i < class->bases.count; i++)
        add_link(links, LINK_BASE, entity_of_type(entities, cursor_type(class->bases.at[i])));
    if (!clang_Cursor_isNull(class->unlock)) {
        add_method(entities, links, LINK_LOCK, class->lock);
        add_method(entities, links, LINK_UNLOCK, class->unlock);
    }
    if (type->is_system) {
        CXType argument = clang_Type_getTemplateArgumentAsType(cursor_type(type->cursor), 0);
        const Class *first = class_of(entities, clang_getCanonicalType(argument));
        if (first && !first->entity->is_system)
            add_link(links, LINK_ARGUMENT, first->entity);
        return links;
    }
    if (class_needs_destruction(class))
        add_method(entities, links, LINK_DESTRUCTOR, class->destructor);
    for (guint i = 0; i < class->methods.count; i++)
        if (clang_CXXMethod_isVirtual(class->methods.at[i]))
            add_method(entities, links, LINK_VIRTUAL, class->methods.at[i]);
    return links;
}

void symbol_mention_members(Entities *entities, Entity *type)
{
    g_array_unref(links_of_type(entities, type));
}

static GArray *links_of_method(Entities *entities, CXCursor method)
{
    GArray *links = g_array_new(FALSE, FALSE, sizeof(EntityLink));
    CXCursor *overridden;
    unsigned count;
    clang_getOverriddenCursors(method, &overridden, &count);
    for (unsigned i = 0; i < count; i++)
        add_method(entities, links, LINK_OVERRIDES, overridden[i]);
    clang_disposeOverriddenCursors(overridden);
    return links;
}

static void write_links(Entities *entities, Symbol *symbol, GArray *from, Extraction *out)
{
    Link *links = ARENA_NEW(entities->arena, Link, from->len);
    for (guint i = 0; i < from->len; i++) {
        EntityLink link = g_array_index(from, EntityLink, i);
        links[i] = (Link){link.kind, symbol_write(entities, link.entity, out)};
    }
    symbol->links = links;
    symbol->link_count = from->len;
    g_array_unref(from);
}

static const char *signature_of(Entities *entities, CXType type)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < clang_getNumArgTypes(type); i++) {
        CXType core = type_core(clang_getCanonicalType(clang_getArgType(type, (unsigned)i)));
        CXCursor declaration = clang_getTypeDeclaration(core);
        bool is_named = (core.kind == CXType_Record || core.kind == CXType_Enum) &&
                        !clang_Cursor_isAnonymous(declaration) && cursor_is_system(declaration);
        g_string_append(text, i ? ", " : "");
        g_string_append(text,
                        is_named ? take_string(clang_getCursorSpelling(declaration), entities->arena) : "_");
    }
    return arena_string(entities->arena, text->str);
}

/* Where a project hides the standard library, that depends on the order of a unit's headers. So neither the
 * library nor a template's arguments count. */
static bool is_hidden(CXCursor cursor)
{
    if (clang_getCursorVisibility(cursor) != CXVisibility_Hidden || cursor_is_standard(cursor))
        return false;
    for (; clang_isDeclaration(cursor.kind); cursor = clang_getCursorSemanticParent(cursor)) {
        CXCursor pattern = clang_getSpecializedCursorTemplate(cursor);
        if (!clang_Cursor_isNull(pattern))
            return is_hidden(pattern);
    }
    return true;
}

static guint32 linkage_flags(CXCursor cursor)
{
    guint32 flags = clang_getCursorLinkage(cursor) == CXLinkage_External ? SYMBOL_EXTERNAL : 0;
    return flags | (is_hidden(cursor) ? SYMBOL_HIDDEN : 0);
}

static bool is_instantiation(CXCursor cursor)
{
    return !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(cursor));
}

static guint32 kind_flags(CXCursor function)
{
    guint32 flags = cursor_has_this(function) ? SYMBOL_METHOD : 0;
    flags |= function.kind == CXCursor_Constructor ? SYMBOL_CONSTRUCTOR : 0;
    flags |= function.kind == CXCursor_Destructor ? SYMBOL_DESTRUCTOR : 0;
    flags |= clang_CXXMethod_isVirtual(function) ? SYMBOL_VIRTUAL : 0;
    flags |= clang_CXXMethod_isConst(function) ? SYMBOL_CONST : 0;
    flags |= clang_CXXMethod_isDefaulted(function) ? SYMBOL_IMPLICIT : 0;
    flags |= clang_getCXXAccessSpecifier(function) == CX_CXXPrivate ? SYMBOL_PRIVATE : 0;
    if (cursor_is_closure(clang_getCursorSemanticParent(function)) && cursor_is_named(function, "operator()"))
        flags |= SYMBOL_LAMBDA;
    return flags;
}

/* The declaration that C makes up at a call has no text. */
static bool is_undeclared(CXCursor function)
{
    return cursor_type(function).kind == CXType_FunctionNoProto &&
           clang_Range_isNull(clang_getCursorExtent(function));
}

static void describe_function(Entities *entities, const Entity *entity, Symbol *symbol)
{
    CXCursor function = clang_getCursorDefinition(entity->cursor);
    if (clang_Cursor_isNull(function))
        function = entity->cursor;
    CXType type = cursor_type(function);
    symbol->flags |= kind_flags(function) | function_exception_flags(function, entities->arena);
    symbol->signature = signature_of(entities, type);
    symbol->overload = entity->is_system ? "" : overload_of(entities, function);
    FunctionAttributes attributes = function_attributes(entities, function);
    symbol->attributes = attributes.thread_safety;
    if (attributes.no_return ||
        (clang_getCanonicalType(clang_getResultType(type)).kind == CXType_Void &&
         strstr(take_string(clang_getTypeSpelling(type), entities->arena), ") __attribute__((noreturn))")))
        symbol->flags |= SYMBOL_NORETURN;
    if (symbol->flags & SYMBOL_INERT)
        return;
    symbol->flags |= linkage_flags(function) | (is_undeclared(function) ? SYMBOL_UNDECLARED : 0);
    if (is_instantiation(function))
        symbol->flags |= SYMBOL_INLINE | SYMBOL_INSTANTIATED;
    else if (clang_Cursor_isFunctionInlined(function))
        symbol->flags |= SYMBOL_INLINE;
    if (function.kind == CXCursor_FunctionDecl && (symbol->flags & SYMBOL_EXTERNAL) &&
        symbol->key == key_of(0, take_string(clang_getCursorSpelling(function), entities->arena)))
        symbol->flags |= SYMBOL_C_LINKAGE;
}

static void write_presets(Entities *entities, const Start *start, Symbol *symbol, Extraction *out)
{
    Preset *presets = ARENA_NEW(entities->arena, Preset, start->count);
    for (guint i = 0; i < start->count; i++) {
        presets[i] = start->presets[i].preset;
        if (start->presets[i].target)
            presets[i].number = (gint64)symbol_write(entities, start->presets[i].target, out);
    }
    symbol->flags |= start->flag;
    symbol->presets = presets;
    symbol->preset_count = (guint8)start->count;
}

static bool is_volatile(Entities *entities, CXType type)
{
    CXType element = type_element(type);
    if (clang_isVolatileQualifiedType(type) || clang_isVolatileQualifiedType(element) ||
        element.kind == CXType_Atomic)
        return true;
    Entity *class = element.kind == CXType_Record ? entity_of_type(entities, element) : NULL;
    return class && class->is_system && g_str_has_prefix(entity_name(entities, class), "std::atomic");
}

static void describe_storage(Entities *entities, const Entity *entity, Symbol *symbol, Extraction *out)
{
    CXType type = cursor_type(entity->cursor);
    CXType element = type_element(type);
    symbol->flags |= element.kind == CXType_Pointer || type_is_reference(element) ? SYMBOL_POINTER : 0;
    symbol->flags |= clang_isConstQualifiedType(type) || type_is_reference(type) ? SYMBOL_CONST : 0;
    symbol->flags |= is_volatile(entities, type) ? SYMBOL_VOLATILE : 0;
    for (CXType at = type; type_is_array(at); at = clang_getCanonicalType(clang_getArrayElementType(at)))
        symbol->rank++;
    if (entity->kind == SYMBOL_VARIABLE) {
        write_presets(entities, &entity->start, symbol, out);
        symbol->flags |= linkage_flags(entity->cursor);
        symbol->flags |= clang_getCursorTLSKind(entity->cursor) != CXTLS_None ? SYMBOL_THREAD_LOCAL : 0;
    }
    if (type_core(type).kind == CXType_Record && !entity->is_system)
        symbol->type = symbol_write(entities, entity_of_type(entities, type_core(type)), out);
    CXFile file;
    clang_getFileLocation(clang_getCursorLocation(entity->cursor), &file, &symbol->line, &symbol->column,
                          NULL);
    symbol->file = symbol_write(entities, entity_of_file(entities, file), out);
}

/* A system function's class is only of use for what its template argument or its overriders tell. */
static bool needs_owner(Entities *entities, const Entity *entity, CXCursor parent)
{
    if (!entity->is_system)
        return true;
    if (entity->kind != SYMBOL_FUNCTION)
        return false;
    CXType argument = clang_Type_getTemplateArgumentAsType(cursor_type(parent), 0);
    const Class *first = class_of(entities, clang_getCanonicalType(argument));
    return clang_CXXMethod_isVirtual(entity->cursor) || (first && !first->entity->is_system);
}

static void describe(Entities *entities, Entity *entity, Symbol *symbol, Extraction *out)
{
    CXCursor parent = clang_getCursorSemanticParent(entity->cursor);
    if (entity->kind == SYMBOL_TYPE) {
        symbol->flags |= cursor_is_closure(entity->cursor) ? SYMBOL_LAMBDA : 0;
        symbol->flags |= entity->cursor.kind == CXCursor_UnionDecl ? SYMBOL_UNION : 0;
        write_links(entities, symbol, links_of_type(entities, entity), out);
        return;
    }
    if (entity->kind == SYMBOL_FUNCTION)
        describe_function(entities, entity, symbol);
    else
        describe_storage(entities, entity, symbol, out);
    if (symbol->flags & SYMBOL_VIRTUAL)
        write_links(entities, symbol, links_of_method(entities, entity->cursor), out);
    if (cursor_is_class(parent) && needs_owner(entities, entity, parent))
        symbol->owner = symbol_write(entities, entity_of(entities, SYMBOL_TYPE, parent), out);
    else if (cursor_is_function(parent) && entity->kind == SYMBOL_VARIABLE)
        symbol->owner = entity_key(entities, entity_of(entities, SYMBOL_FUNCTION, parent));
}

static void add_record(const Symbol *symbol, Extraction *out)
{
    Record record = symbol_encode(symbol, out->arena);
    g_array_append_val(out->records, record);
}

static Key write_inert(Entities *entities, Entity *entity, Extraction *out)
{
    Symbol symbol = {
        .flags = SYMBOL_SYSTEM | SYMBOL_INERT, .name = entity_name(entities, entity), .signature = ""};
    if (!clang_Cursor_isNull(entity->cursor))
        describe_function(entities, entity, &symbol);
    symbol.key = key_of(key_of(symbol.flags, symbol.signature), symbol.name);
    add_record(&symbol, out);
    return symbol.key;
}

Key symbol_write(Entities *entities, Entity *entity, Extraction *out)
{
    if (entity->written_as)
        return entity->written_as;
    if (entity_is_inert(entity) && !clang_CXXMethod_isVirtual(entity->cursor))
        return entity->written_as = write_inert(entities, entity, out);
    Symbol symbol = {.key = entity_key(entities, entity),
                     .kind = entity->kind,
                     .flags = entity->flags | (entity->is_system ? SYMBOL_SYSTEM : 0),
                     .name = entity_name(entities, entity)};
    entity->written_as = symbol.key;
    if (entity->variable)
        symbol.owner = symbol_write(entities, entity->variable, out);
    else if (!clang_Cursor_isNull(entity->cursor))
        describe(entities, entity, &symbol, out);
    add_record(&symbol, out);
    return symbol.key;
}
