#include "analyzer/extract/entity.h"

#include "analyzer/extract/attributes.h"

#include <string.h>

static guint hash_entity(gconstpointer entity)
{
    return clang_hashCursor(((const Entity *)entity)->cursor);
}

static gboolean same_entity(gconstpointer a, gconstpointer b)
{
    return clang_equalCursors(((const Entity *)a)->cursor, ((const Entity *)b)->cursor) != 0;
}

Entities *entities_new(CXTranslationUnit unit, const ExtractOptions *options)
{
    Entities *entities = g_new0(Entities, 1);
    entities->unit = unit;
    entities->options = options;
    entities->arena = arena_new();
    entities->scratch = arena_new();
    entities->by_cursor = g_hash_table_new(hash_entity, same_entity);
    entities->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    entities->by_file = g_hash_table_new(NULL, NULL);
    entities->manglings = g_hash_table_new(g_str_hash, g_str_equal);
    entities->top_level = g_hash_table_new(g_str_hash, g_str_equal);
    entities->functions = g_ptr_array_new();
    entities->hidden_callees = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    entities->mistakes = g_array_new(FALSE, FALSE, sizeof(Mistake));
    return entities;
}

void entities_free(Entities *entities)
{
    for (guint i = 0; i < entities->functions->len; i++)
        g_clear_pointer(&((Entity *)entities->functions->pdata[i])->callers, g_ptr_array_unref);
    g_ptr_array_unref(entities->functions);
    g_hash_table_unref(entities->by_cursor);
    g_hash_table_unref(entities->by_name);
    g_hash_table_unref(entities->by_file);
    g_hash_table_unref(entities->manglings);
    g_hash_table_unref(entities->top_level);
    g_array_unref(entities->hidden_callees);
    g_array_unref(entities->mistakes);
    g_clear_pointer(&entities->indexed, g_array_unref);
    arena_free(entities->arena);
    arena_free(entities->scratch);
    g_free(entities);
}

static Entity *entity_new(Entities *entities, SymbolKind kind, CXCursor cursor)
{
    Entity *entity = ARENA_NEW(entities->arena, Entity, 1);
    entity->kind = kind;
    entity->cursor = cursor;
    if (kind == SYMBOL_FUNCTION)
        g_ptr_array_add(entities->functions, entity);
    return entity;
}

/* Clang declares one where it is first used, which may be in any header. */
static bool is_built_in(CXCursor declaration)
{
    CXString spelling = clang_getCursorSpelling(declaration);
    const char *name = clang_getCString(spelling);
    bool is_named_so = g_str_has_prefix(name, "__builtin_") || g_str_has_prefix(name, "__sync_") ||
                       g_str_has_prefix(name, "__atomic_");
    clang_disposeString(spelling);
    return is_named_so;
}

/* What the project defines is its own, even if a system header declares it first. */
static bool is_system(CXCursor declaration)
{
    CXCursor definition = clang_getCursorDefinition(declaration);
    if (!clang_Cursor_isNull(definition))
        return cursor_is_system(definition);
    return cursor_is_system(declaration) ||
           (declaration.kind == CXCursor_FunctionDecl && is_built_in(declaration));
}

/* A weak reference, or a declaration with an asm label, is another name for a function. Models know the
 * linker's. */
static void take_linker_name(Entities *entities, Entity *function, CXCursor declaration)
{
    const char *name = function_linker_name(entities, declaration);
    if (!name)
        return;
    function->key = key_of(0, name);
    function->flags = SYMBOL_EXTERNAL;
    if (!g_str_has_prefix(name, "_Z")) {
        function->name = name;
        function->flags |= SYMBOL_C_LINKAGE;
    }
}

Entity *entity_of(Entities *entities, SymbolKind kind, CXCursor declaration)
{
    Entity probe = {.cursor = clang_getCanonicalCursor(declaration)};
    Entity *entity = g_hash_table_lookup(entities->by_cursor, &probe);
    if (entity)
        return entity;
    entity = entity_new(entities, kind, probe.cursor);
    entity->is_system = is_system(entity->cursor);
    g_hash_table_add(entities->by_cursor, entity);
    if (declaration.kind == CXCursor_FunctionDecl && !entity->is_system)
        take_linker_name(entities, entity, declaration);
    if (kind == SYMBOL_VARIABLE && !entity->is_system &&
        !cursor_is_function(clang_getCursorSemanticParent(entity->cursor)))
        entity_of_initialiser(entities, entity);
    return entity;
}

Entity *entity_named(Entities *entities, SymbolKind kind, const char *name)
{
    Entity *entity = g_hash_table_lookup(entities->by_name, name);
    if (entity)
        return entity;
    entity = entity_new(entities, kind, clang_getNullCursor());
    entity->name = arena_string(entities->arena, name);
    entity->is_system = true;
    g_hash_table_insert(entities->by_name, (char *)entity->name, entity);
    return entity;
}

Entity *entity_of_file(Entities *entities, CXFile file)
{
    Entity *entity = g_hash_table_lookup(entities->by_file, file);
    if (entity)
        return entity;
    entity = entity_new(entities, SYMBOL_FILE, clang_getNullCursor());
    entity->name = "<built-in>";
    if (file) {
        /* For a file of a precompiled header, clang's "real path" drops ".." without regard to links. */
        const char *path = take_string(clang_getFileName(file), entities->arena);
        g_autofree char *stored = entities->options->stored_path(path, entities->options->data);
        entity->name = arena_string(entities->arena, stored);
    }
    g_hash_table_insert(entities->by_file, file, entity);
    return entity;
}

/* libclang searches all of the unit's files and macro expansions for a file's text, so it is asked once. */
static const char *text_in(Entities *entities, CXFile handle, unsigned offset, const char **start)
{
    Entity *file = entity_of_file(entities, handle);
    if (handle && !file->text)
        file->text = clang_getFileContents(entities->unit, handle, &file->text_size);
    const char *text = file->text && offset < file->text_size ? file->text + offset : "";
    if (start)
        *start = *text ? file->text : text;
    return text;
}

const char *entities_text_spelled(Entities *entities, CXSourceLocation location, const char **start)
{
    CXFile file;
    unsigned offset;
    clang_getSpellingLocation(location, &file, NULL, NULL, &offset);
    return text_in(entities, file, offset, start);
}

const char *entities_text_expanded(Entities *entities, CXSourceLocation location, const char **start)
{
    CXFile file;
    unsigned offset;
    clang_getExpansionLocation(location, &file, NULL, NULL, &offset);
    return text_in(entities, file, offset, start);
}

const char *entities_macro_at(Entities *entities, CXCursor cursor)
{
    CXSourceLocation location = clang_getCursorLocation(cursor);
    CXFile used_in;
    CXFile spelled_in;
    unsigned used;
    unsigned spelled;
    clang_getFileLocation(location, &used_in, NULL, NULL, &used);
    clang_getSpellingLocation(location, &spelled_in, NULL, NULL, &spelled);
    if (!used_in || (used_in == spelled_in && used == spelled))
        return NULL;
    const char *text = text_in(entities, used_in, used, NULL);
    return *text ? text : NULL;
}

Entity *entity_of_type(Entities *entities, CXType canonical)
{
    if (canonical.kind == CXType_Record || canonical.kind == CXType_Enum)
        return entity_of(entities, SYMBOL_TYPE, clang_getTypeDeclaration(canonical));
    if (canonical.kind == CXType_Invalid)
        return entity_named(entities, SYMBOL_TYPE, "an unknown type");
    const char *spelling =
        take_string(clang_getTypeSpelling(clang_getUnqualifiedType(canonical)), entities->arena);
    return entity_named(entities, SYMBOL_TYPE, spelling);
}

static Key file_key(Entities *entities, CXCursor cursor)
{
    CXFile file;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, NULL);
    return entity_key(entities, entity_of_file(entities, file));
}

/* A key for what is known only by where it stands, within `parent`. */
static Key key_of_position(Entities *entities, Key parent, CXCursor cursor)
{
    unsigned line;
    unsigned column;
    unsigned spelled_line;
    CXSourceLocation location = clang_getCursorLocation(cursor);
    clang_getFileLocation(location, NULL, &line, &column, NULL);
    clang_getSpellingLocation(location, NULL, &spelled_line, NULL, NULL);
    char position[48];
    g_snprintf(position, sizeof position, "%u:%u:%u", line, column, spelled_line);
    return key_of(parent ^ file_key(entities, cursor), position);
}

Entity *entity_of_capture(Entities *entities, CXCursor variable)
{
    Entity *local = entity_of(entities, SYMBOL_FIELD, variable);
    if (!local->capture) {
        local->capture = entity_new(entities, SYMBOL_FIELD, clang_getNullCursor());
        local->capture->name = take_string(clang_getCursorSpelling(variable), entities->arena);
        local->capture->key = key_of_position(entities, SYMBOL_FIELD, variable);
    }
    return local->capture;
}

Entity *entity_of_initialiser(Entities *entities, Entity *variable)
{
    if (!variable->initialiser) {
        variable->initialiser = entity_new(entities, SYMBOL_FUNCTION, clang_getNullCursor());
        variable->initialiser->variable = variable;
        /* Its users call it, and may not know whether it has a body. */
        if (clang_getCursorTLSKind(variable->cursor) == CXTLS_Dynamic)
            variable->initialiser->flags = SYMBOL_INERT;
    }
    return variable->initialiser;
}

Entity *entity_of_text(Entities *entities, const char *literal)
{
    gsize length = *literal == '"' ? identifier_length(literal + 1) : 0;
    if (length < 2 || g_ascii_isdigit(literal[1]) || strcmp(literal + 1 + length, "\"") != 0)
        return NULL;
    Entity *text = entity_named(entities, SYMBOL_TEXT, literal);
    if (!text->key) {
        text->key = key_of(0, literal);
        text->name = memcpy(arena_alloc(entities->arena, length + 1), literal + 1, length);
    }
    return text;
}

Entity *entity_of_guard(Entities *entities, Entity *variable)
{
    if (!variable->guard) {
        g_autofree char *name = g_strdup_printf("%s is built", entity_name(entities, variable));
        variable->guard = entity_new(entities, SYMBOL_VARIABLE, clang_getNullCursor());
        variable->guard->name = arena_string(entities->arena, name);
        variable->guard->key = key_of(entity_key(entities, variable), "guard");
        variable->guard->flags = SYMBOL_THREAD_LOCAL | SYMBOL_PRESET;
    }
    return variable->guard;
}

Entity *entity_of_dispatcher(Entities *entities, CXCursor method)
{
    Entity *target = entity_of(entities, SYMBOL_FUNCTION, method);
    if (!target->dispatcher) {
        Entity *made = target->dispatcher = entity_new(entities, SYMBOL_FUNCTION, clang_getNullCursor());
        made->name = entity_name(entities, target);
        made->key = key_of(entity_key(entities, target), "dispatcher");
        made->flags = SYMBOL_METHOD | SYMBOL_INLINE | SYMBOL_IMPLICIT;
        made->is_system = target->is_system;
        made->forward = (Forward){.kind = FORWARD_VIRTUAL, .declaration = target->cursor};
    }
    return target->dispatcher;
}

Entity *entity_of_replaceable(Entities *entities, const char *name)
{
    Entity *entity = entity_named(entities, SYMBOL_FUNCTION, name);
    entity->flags = SYMBOL_EXTERNAL | SYMBOL_INERT;
    return entity;
}

/* libclang numbers every lambda and unnamed type of a function that is not inline as "$_0". */
static Key key_of_mangling(Entities *entities, CXCursor cursor)
{
    const char *name = take_string(clang_Cursor_getMangling(cursor), entities->arena);
    if (!*name)
        return key_of_position(entities, 0, cursor);
    if (strstr(name, "$_")) {
        guint serial = GPOINTER_TO_UINT(g_hash_table_lookup(entities->manglings, name)) + 1;
        g_hash_table_insert(entities->manglings, (char *)name, GUINT_TO_POINTER(serial));
        return key_of(key_of(serial, entities->options->name), name);
    }
    if (clang_getCursorLinkage(cursor) == CXLinkage_External)
        return key_of(0, name);
    return key_of(file_key(entities, cursor), name);
}

static Key key_of_parent(Entities *entities, CXCursor cursor)
{
    CXCursor parent = clang_getCursorSemanticParent(cursor);
    if (cursor_is_function(parent))
        return entity_key(entities, entity_of(entities, SYMBOL_FUNCTION, parent));
    return cursor_is_class(parent) ? entity_key(entities, entity_of(entities, SYMBOL_TYPE, parent)) : 0;
}

static Key key_of_type(Entities *entities, CXCursor cursor)
{
    if (clang_Cursor_isAnonymous(cursor))
        return key_of_position(entities, key_of_parent(entities, cursor), cursor);
    Key scope =
        clang_getCursorLinkage(cursor) == CXLinkage_External ? SYMBOL_TYPE : file_key(entities, cursor);
    return key_of(scope, take_string(clang_getCursorUSR(cursor), entities->arena));
}

/* Two C files may each define a struct of one name, so a field's file is part of its key. */
static Key key_of_field(Entities *entities, CXCursor cursor)
{
    CXCursor type = clang_getTypeDeclaration(cursor_type(cursor));
    if ((cursor_is_class(type) && clang_Cursor_isAnonymousRecordDecl(type)) ||
        cursor_is_closure(clang_getCursorSemanticParent(cursor)))
        return key_of_position(entities, key_of_parent(entities, cursor) + 1, cursor);
    return key_of(key_of_parent(entities, cursor) ^ file_key(entities, cursor),
                  take_string(clang_getCursorSpelling(cursor), entities->arena));
}

static Key compute_key(Entities *entities, Entity *entity)
{
    CXCursor cursor = entity->cursor;
    if (entity->variable)
        return key_of(entity_key(entities, entity->variable), "initialiser");
    if (clang_Cursor_isNull(cursor))
        return key_of(entity->kind + 1, entity->name);
    if (entity->kind == SYMBOL_TYPE)
        return key_of_type(entities, cursor);
    if (entity->kind == SYMBOL_FIELD)
        return key_of_field(entities, cursor);
    if (entity->kind == SYMBOL_VARIABLE && clang_getCursorLinkage(cursor) == CXLinkage_NoLinkage)
        return key_of_position(entities, key_of_parent(entities, cursor), cursor);
    return key_of_mangling(entities, cursor);
}

Key entity_key(Entities *entities, Entity *entity)
{
    if (!entity->key)
        entity->key = compute_key(entities, entity);
    return entity->key;
}

bool entity_is_inert(const Entity *entity)
{
    return entity->kind == SYMBOL_FUNCTION && entity->is_system && !entity->leads && !entity->flags;
}

/* The cursor's own name, or NULL if it adds nothing to a qualified one. */
static const char *name_part(CXCursor cursor, Arena *arena)
{
    if (cursor_is_closure(cursor))
        return "(lambda)";
    if (cursor.kind == CXCursor_LinkageSpec ||
        (cursor.kind == CXCursor_UnexposedDecl && !cursor_is_variable_instance(cursor)) ||
        clang_Cursor_isInlineNamespace(cursor) ||
        ((cursor.kind == CXCursor_Namespace || cursor_is_class(cursor)) && clang_Cursor_isAnonymous(cursor)))
        return NULL;
    char *name = (char *)take_string(clang_getCursorSpelling(cursor), arena);
    if (cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_Destructor ||
        cursor.kind == CXCursor_ConversionFunction)
        name[strcspn(name, "<(")] = '\0';
    return name;
}

const char *entity_name(Entities *entities, Entity *entity)
{
    if (entity->name)
        return entity->name;
    g_autoptr(GString) name = g_string_new(NULL);
    if (entity->variable)
        g_string_printf(name, "the initialiser of '%s'", entity_name(entities, entity->variable));
    for (CXCursor at = entity->cursor; clang_isDeclaration(at.kind); at = clang_getCursorSemanticParent(at)) {
        const char *part = name_part(at, entities->arena);
        if (part && name->len)
            g_string_prepend(name, "::");
        if (part)
            g_string_prepend(name, part);
        if (entity->kind == SYMBOL_VARIABLE && cursor_is_function(clang_getCursorSemanticParent(at)))
            break;
    }
    entity->name = arena_string(entities->arena, name->str);
    return entity->name;
}
