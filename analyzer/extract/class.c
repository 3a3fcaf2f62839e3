#include "analyzer/extract/class.h"

#include <string.h>

enum { NEEDS_DESTRUCTION = 1 << 0, HAS_OWN_COPY = 1 << 1, HAS_OWN_ASSIGNMENT = 1 << 2 };

static void note_named_method(Class *class, CXCursor method)
{
    CXString string = clang_getCursorSpelling(method);
    const char *name = clang_getCString(string);
    if (strcmp(name, "operator()") == 0)
        class->is_callable = true;
    else if (strcmp(name, "lock") == 0 && clang_Cursor_getNumArguments(method) == 0)
        class->lock = method;
    else if (strcmp(name, "unlock") == 0 && clang_Cursor_getNumArguments(method) == 0)
        class->unlock = method;
    clang_disposeString(string);
}

static void note_written_method(Class *class, CXCursor method)
{
    class->has_constructors |= method.kind == CXCursor_Constructor;
    if (class->entity->is_system || clang_CXXMethod_isDeleted(method))
        return;
    if (clang_CXXConstructor_isCopyConstructor(method) || clang_CXXConstructor_isMoveConstructor(method))
        class->traits |= HAS_OWN_COPY;
    if (clang_CXXMethod_isCopyAssignmentOperator(method) || clang_CXXMethod_isMoveAssignmentOperator(method))
        class->traits |= HAS_OWN_ASSIGNMENT;
}

static void note_method(Class *class, CXCursor method)
{
    if (!clang_CXXMethod_isDefaulted(method))
        note_written_method(class, method);
    class->is_polymorphic |= clang_CXXMethod_isVirtual(method) != 0;
    if (clang_CXXMethod_isDeleted(method))
        return;
    if (method.kind == CXCursor_Destructor) {
        class->destructor = method;
        if (!clang_CXXMethod_isDefaulted(method) || clang_CXXMethod_isVirtual(method))
            class->traits |= NEEDS_DESTRUCTION;
    } else if (method.kind == CXCursor_CXXMethod) {
        note_named_method(class, method);
    } else if (clang_CXXConstructor_isDefaultConstructor(method)) {
        class->default_constructor = method;
    } else if (clang_CXXConstructor_isCopyConstructor(method)) {
        class->copy_constructor = method;
    } else if (clang_CXXConstructor_isMoveConstructor(method)) {
        class->move_constructor = method;
    }
}

static void inherit(Class *class, const Class *base)
{
    class->is_polymorphic |= base->is_polymorphic;
    class->is_callable |= base->is_callable;
    if (clang_Cursor_isNull(class->lock))
        class->lock = base->lock;
    if (clang_Cursor_isNull(class->unlock))
        class->unlock = base->unlock;
}

/* Templates are not among a class's methods. */
static bool has_constructor_template(Entities *entities, CXCursor declaration)
{
    CXCursor pattern = clang_getSpecializedCursorTemplate(declaration);
    Cursors members = cursor_children(clang_getCursorDefinition(declaration), entities->scratch);
    if (!members.count && !clang_Cursor_isNull(pattern))
        members = cursor_children(clang_getCursorDefinition(pattern), entities->scratch);
    for (guint i = 0; i < members.count; i++)
        if (members.at[i].kind == CXCursor_FunctionTemplate &&
            clang_getTemplateCursorKind(members.at[i]) == CXCursor_Constructor)
            return true;
    return false;
}

static void describe(Entities *entities, Class *class, CXType type)
{
    CXCursor declaration = class->entity->cursor;
    class->destructor = class->default_constructor = class->copy_constructor = class->move_constructor =
        class->lock = class->unlock = clang_getNullCursor();
    class->is_union = declaration.kind == CXCursor_UnionDecl;
    class->is_callable = class->is_closure = cursor_is_closure(declaration);
    class->fields = type_fields(type, entities->arena);
    class->bases = type_bases(type, entities->arena);
    class->methods = type_methods(type, entities->arena);
    for (guint i = 0; i < class->methods.count; i++)
        note_method(class, class->methods.at[i]);
    if (!class->has_constructors && !class->entity->is_system && class->methods.count)
        class->has_constructors = has_constructor_template(entities, declaration);
    for (guint i = 0; i < class->bases.count; i++) {
        const Class *base = class_of(entities, cursor_type(class->bases.at[i]));
        if (base)
            inherit(class, base);
    }
}

const Class *class_of(Entities *entities, CXType canonical)
{
    canonical = type_element(canonical);
    if (canonical.kind != CXType_Record)
        return NULL;
    Entity *entity = entity_of_type(entities, canonical);
    if (!entity->class) {
        entity->class = ARENA_NEW(entities->arena, Class, 1);
        entity->class->entity = entity;
        entity->class->entities = entities;
        describe(entities, entity->class, canonical);
    }
    return entity->class;
}

const Class *class_of_member(Entities *entities, CXCursor member)
{
    CXCursor parent = clang_getCursorSemanticParent(member);
    return cursor_is_class(parent) ? class_of(entities, cursor_type(parent)) : NULL;
}

static bool has_trait(const Class *class, guint trait);

static bool any_has_trait(Entities *entities, Cursors parts, guint trait)
{
    for (guint i = 0; i < parts.count; i++) {
        const Class *part = class_of(entities, cursor_type(parts.at[i]));
        if (part && has_trait(part, trait))
            return true;
    }
    return false;
}

static bool has_trait(const Class *class, guint trait)
{
    Class *kept = class->entity->class;
    if (!((kept->traits | kept->known_traits) & trait) && !(trait == NEEDS_DESTRUCTION && kept->is_union)) {
        kept->known_traits |= trait;
        if (any_has_trait(kept->entities, kept->bases, trait) ||
            any_has_trait(kept->entities, kept->fields, trait))
            kept->traits |= trait;
    }
    return kept->traits & trait;
}

bool class_needs_destruction(const Class *class)
{
    return has_trait(class, NEEDS_DESTRUCTION);
}

bool class_has_own_copy(const Class *class)
{
    return has_trait(class, HAS_OWN_COPY);
}

bool class_has_own_assignment(const Class *class)
{
    return has_trait(class, HAS_OWN_ASSIGNMENT);
}

CXCursor class_method(Entities *entities, const Class *class, const char *name, guint parameter_count)
{
    CXCursor found = clang_getNullCursor();
    for (guint i = 0; class && i < class->methods.count; i++) {
        CXCursor method = class->methods.at[i];
        if (clang_Cursor_getNumArguments(method) == (int)parameter_count && cursor_is_named(method, name) &&
            !clang_CXXMethod_isDeleted(method) && clang_Cursor_isNull(clang_getCursorDefinition(found)))
            found = method;
    }
    for (guint i = 0; class && i < class->bases.count && clang_Cursor_isNull(found); i++)
        found = class_method(entities, class_of(entities, cursor_type(class->bases.at[i])), name,
                             parameter_count);
    return found;
}

CXCursor class_copier(const Class *class, bool moves)
{
    bool prefers_move =
        moves ? !clang_Cursor_isNull(class->move_constructor) : clang_Cursor_isNull(class->copy_constructor);
    return prefers_move ? class->move_constructor : class->copy_constructor;
}

/* An instantiation is asked through its template, which spares loading its methods from a precompiled header.
 */
static bool declares_call(Entities *entities, CXCursor declaration)
{
    Cursors members = cursor_children(clang_getCursorDefinition(declaration), entities->scratch);
    bool has_members = false;
    for (guint i = 0; i < members.count; i++) {
        CXCursor member = members.at[i];
        if (member.kind == CXCursor_CXXMethod && !clang_CXXMethod_isDeleted(member) &&
            cursor_is_named(member, "operator()"))
            return true;
        has_members |= clang_isDeclaration(member.kind);
    }
    CXCursor pattern = clang_getSpecializedCursorTemplate(declaration);
    if (has_members || clang_Cursor_isNull(pattern) ||
        (cursor_is_class(declaration) && clang_Cursor_isNull(clang_getCursorDefinition(declaration))))
        return false;
    return declares_call(entities, pattern);
}

static bool is_callable(Entities *entities, CXType type)
{
    if (type.kind != CXType_Record)
        return false;
    Entity *entity = entity_of_type(entities, type);
    if (!entity->knows_call) {
        entity->knows_call = true;
        entity->is_callable = cursor_is_closure(entity->cursor) || declares_call(entities, entity->cursor);
        Cursors bases = type_bases(type, entities->scratch);
        for (guint i = 0; i < bases.count && !entity->is_callable; i++)
            entity->is_callable = is_callable(entities, cursor_type(bases.at[i]));
    }
    return entity->is_callable;
}

/* A comparator, hasher or deleter is not something that a container holds. */
static bool is_policy(Entities *entities, CXType type)
{
    return is_callable(entities, type) && !cursor_is_closure(clang_getTypeDeclaration(type)) &&
           !type_fields(type, entities->scratch).count && !type_bases(type, entities->scratch).count;
}

static bool has_code_argument(Entities *entities, CXType type)
{
    for (int i = 0; i < clang_Type_getNumTemplateArguments(type); i++) {
        CXType argument = clang_getCanonicalType(clang_Type_getTemplateArgumentAsType(type, (unsigned)i));
        if (!is_policy(entities, type_core(argument)) && type_holds_code(entities, argument))
            return true;
    }
    return false;
}

bool type_holds_code(Entities *entities, CXType canonical)
{
    CXType core = type_core(canonical);
    if (core.kind != CXType_Record)
        return type_is_function(core);
    Entity *entity = entity_of_type(entities, core);
    if (!entity->is_system || cursor_is_closure(entity->cursor))
        return is_callable(entities, core);
    if (!entity->knows_code)
        entity->holds_code = (is_callable(entities, core) && type_fields(core, entities->scratch).count) ||
                             has_code_argument(entities, core);
    entity->knows_code = true;
    return entity->holds_code;
}

bool class_is_guard(Entities *entities, const Class *class)
{
    for (guint i = 0; i < class->fields.count; i++) {
        CXType type = cursor_type(class->fields.at[i]);
        if (type.kind != CXType_Pointer && !type_is_reference(type))
            continue;
        const Class *pointee = class_of(entities, type_core(type));
        if (pointee && !clang_Cursor_isNull(pointee->unlock))
            return true;
    }
    return false;
}
