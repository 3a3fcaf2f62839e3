/* A whole function: its parameters, and what constructors and destructors do beyond their braces. */
#include "analyzer/extract/attributes.h"
#include "analyzer/extract/lower/lower.h"

/* A constructor's written initialisers. */
typedef struct {
    Cursors children;
    bool is_copy, is_move; /* the compiler's own memberwise one */
} Written;

static guint hash_cursor(gconstpointer cursor)
{
    return clang_hashCursor(*(const CXCursor *)cursor);
}

static gboolean same_cursor(gconstpointer a, gconstpointer b)
{
    return clang_equalCursors(*(const CXCursor *)a, *(const CXCursor *)b) != 0;
}

static CXCursor written_for_field(const Written *written, CXCursor field)
{
    for (guint i = 0; i + 1 < written->children.count; i++)
        if (written->children.at[i].kind == CXCursor_MemberRef &&
            clang_equalCursors(clang_getCursorReferenced(written->children.at[i]), field))
            return written->children.at[i + 1];
    return clang_getNullCursor();
}

static CXCursor written_for_class(const Written *written, CXType type)
{
    for (guint i = 0; i < written->children.count; i++) {
        CXCursor child = written->children.at[i];
        if (clang_isExpression(child.kind) &&
            (i == 0 || written->children.at[i - 1].kind != CXCursor_MemberRef) &&
            type_same(cursor_type(child), type))
            return child;
    }
    return clang_getNullCursor();
}

static void initialise_fully(Lowering *in, ValueId address, CXType type, CXCursor expression)
{
    guint32 scope = in->draft->scope;
    initialise(in, address, type, expression);
    draft_close(in->draft, scope, expression);
}

static ValueId copied_object(Lowering *in)
{
    return draft_load(in->draft, draft_local(in->draft, 1));
}

static bool has_same_parameters(CXCursor a, CXCursor b)
{
    int count = clang_Cursor_getNumArguments(a);
    for (int i = 0; i < count; i++)
        if (!type_same(clang_getArgType(cursor_type(a), (unsigned)i),
                       clang_getArgType(cursor_type(b), (unsigned)i)))
            return false;
    return count == clang_Cursor_getNumArguments(b);
}

/* An inherited constructor shows no initialisers. This is the one that it stands for, or a null cursor. */
static CXCursor inherited_constructor(Lowering *in, const Class *base)
{
    CXCursor own = in->draft->definition;
    for (guint i = 0; base && i < base->methods.count; i++)
        if (base->methods.at[i].kind == CXCursor_Constructor && has_same_parameters(own, base->methods.at[i]))
            return base->methods.at[i];
    for (guint i = 0; base && i < in->entities->hidden_callees->len; i++) {
        CXCursor instance = g_array_index(in->entities->hidden_callees, CXCursor, i);
        if (instance.kind == CXCursor_Constructor && has_same_parameters(own, instance) &&
            class_of_member(in->entities, instance) == base)
            return instance;
    }
    return clang_getNullCursor();
}

/* It stands where `using` names it, so it has no text of its own. */
static bool is_inherited(CXCursor constructor, Cursors children)
{
    if (clang_CXXMethod_isDefaulted(constructor) || !children.count ||
        clang_Cursor_getNumArguments(constructor) < 1)
        return false;
    CXSourceRange body = clang_getCursorExtent(children.at[children.count - 1]);
    return clang_equalLocations(clang_getRangeStart(body), clang_getCursorLocation(constructor));
}

static bool inherits_from_any(Lowering *in, const Class *class)
{
    for (guint i = 0; i < class->bases.count; i++)
        if (!clang_Cursor_isNull(
                inherited_constructor(in, class_of(in->entities, cursor_type(class->bases.at[i])))))
            return true;
    return false;
}

static void forward_parameters(Lowering *in, CXCursor constructor)
{
    Draft *draft = in->draft;
    ValueId *arguments = ARENA_NEW(in->arena, ValueId, draft->parameter_count);
    for (guint32 i = 0; i < draft->parameter_count; i++) {
        arguments[i] = draft_load(draft, draft_local(draft, i));
        if (i)
            arguments[i] = mark_code(in, arguments[i], clang_getArgType(cursor_type(constructor), i - 1));
    }
    DraftOp op = draft_call(draft, draft->definition, function_value(in, constructor), arguments,
                            draft->parameter_count);
    op.op.flags = OP_IMPLICIT | OP_PART;
    op.op.written = 1;
    draft_emit(draft, op);
}

static void construct_base(Lowering *in, const Written *written, CXType type)
{
    const Class *base = class_of(in->entities, type);
    CXCursor expression = written_for_class(written, type);
    CXCursor at = in->draft->definition;
    ValueId self = in->base_under_construction = lower_this(in);
    CXCursor inherited =
        is_inherited(at, written->children) ? inherited_constructor(in, base) : clang_getNullCursor();
    if (!clang_Cursor_isNull(expression))
        initialise_fully(in, self, type, expression);
    else if (!clang_Cursor_isNull(inherited))
        forward_parameters(in, inherited);
    else if (base && (written->is_copy || written->is_move))
        call_implicitly(in, at, class_copier(base, written->is_move), self, copied_object(in), OP_PART);
    else if (base)
        call_implicitly(in, at, base->default_constructor, self, 0, OP_PART);
    push_destruction(in, at, self, type, OP_PART);
}

static void construct_field(Lowering *in, const Written *written, CXCursor field, bool in_union)
{
    CXType type = cursor_type(field);
    const Class *class = class_of(in->entities, type);
    CXCursor expression = written_for_field(written, field);
    if (class && type.kind == CXType_Record && clang_Cursor_isAnonymousRecordDecl(class->entity->cursor)) {
        for (guint i = 0; i < class->fields.count; i++)
            construct_field(in, written, class->fields.at[i], class->is_union);
        return;
    }
    ValueId address = field_address(in, lower_this(in), field);
    if (!clang_Cursor_isNull(expression))
        initialise_fully(in, address, type, expression);
    else if (in_union)
        return;
    else if (written->is_copy || written->is_move)
        copy_implicitly(in, field, type, address, field_address(in, copied_object(in), field),
                        written->is_move);
    else if (!initialise_as_declared(in, lower_this(in), field) && class)
        call_implicitly(in, field, class->default_constructor, address, 0, 0);
    if (!in_union)
        push_destruction(in, field, address, type, 0);
}

/* What is built is destroyed again if the constructor throws, but not when it returns. */
static void construct_parts(Lowering *in, const Class *class, Cursors children)
{
    CXCursor constructor = in->draft->definition;
    bool is_defaulted = clang_CXXMethod_isDefaulted(constructor);
    Written written = {children, is_defaulted && clang_CXXConstructor_isCopyConstructor(constructor),
                       is_defaulted && clang_CXXConstructor_isMoveConstructor(constructor)};
    CXType type = cursor_type(class->entity->cursor);
    if (!in->function->is_system && is_inherited(constructor, children) && !inherits_from_any(in, class)) {
        in->entities->missed_declaration = true;
        note_unseen(in, constructor, UNSEEN_HIDDEN_CALL);
    }
    if (!clang_Cursor_isNull(written_for_class(&written, type))) {
        construct_base(in, &written, type);
    } else {
        if (written.is_copy || written.is_move)
            draft_store(in->draft, constructor, lower_this(in), copied_object(in), OP_OBJECT);
        for (guint i = 0; i < class->bases.count; i++)
            construct_base(in, &written, cursor_type(class->bases.at[i]));
        for (guint i = 0; i < class->fields.count; i++)
            construct_field(in, &written, class->fields.at[i], class->is_union);
    }
    in->return_scope = in->draft->scope;
}

/* What a closure captures is followed by its address, so the models of system classes would not know the
 * copy. */
static void push_parts(Lowering *in, const Class *class)
{
    for (guint i = 0; i < class->bases.count; i++)
        push_destruction(in, in->draft->definition, lower_this(in), cursor_type(class->bases.at[i]), OP_PART);
    for (guint i = 0; i < class->fields.count && !class->is_union; i++) {
        CXCursor field = class->fields.at[i];
        const Class *member = class_of(in->entities, cursor_type(field));
        if (member && class_needs_destruction(member) && !(class->is_closure && member->entity->is_system))
            push_destruction(in, field, field_address(in, lower_this(in), field), cursor_type(field), 0);
    }
}

static void declare_parameters(Lowering *in, CXCursor definition)
{
    guint32 count = (guint32)MAX(clang_Cursor_getNumArguments(definition), 0);
    in->draft->parameter_count = in->draft->local_count = count + in->has_this;
    for (guint32 i = 0; i < count; i++)
        declare_parameter(in, clang_Cursor_getArgument(definition, i), i + in->has_this);
    for (guint32 i = 0; i < count; i++)
        lower_array_sizes(in, clang_Cursor_getArgument(definition, i));
}

static void note_attributes(Lowering *in, CXCursor definition)
{
    FunctionAttributes attributes = function_attributes(in->entities, definition);
    in->draft->priority = attributes.priority;
    in->draft->flags |= (attributes.at_load ? BODY_AT_LOAD : 0) |
                        (attributes.at_unload ? BODY_AT_UNLOAD : 0) | (attributes.weak ? BODY_WEAK : 0);
}

static void lower_definition(Lowering *in, CXCursor definition)
{
    const Class *class = class_of_member(in->entities, definition);
    in->has_this = cursor_has_this(definition);
    in->is_lambda = class && class->is_closure;
    declare_parameters(in, definition);
    mistakes_begin(in);
    if (!in->function->is_system)
        note_attributes(in, definition);
    Cursors children = cursor_children(definition, in->arena);
    bool has_parts =
        class && (definition.kind == CXCursor_Constructor || definition.kind == CXCursor_Destructor);
    if (has_parts && definition.kind == CXCursor_Constructor)
        construct_parts(in, class, children);
    else if (has_parts)
        push_parts(in, class);
    CXCursor body = children.count ? children.at[children.count - 1] : clang_getNullCursor();
    if (body.kind == CXCursor_CXXTryStmt)
        lower_try(in, body, has_parts);
    else if (clang_isStatement(body.kind))
        lower_statement(in, body);
    draft_leave(in->draft, in->return_scope, definition);
}

/* A template member that nothing uses is declared but never instantiated. */
static CXCursor definition_of(Entities *entities, const Entity *function)
{
    if (function->variable) {
        CXCursor definition = clang_getCursorDefinition(function->variable->cursor);
        return clang_Cursor_isNull(definition) && function->variable->is_tentative
                   ? function->variable->cursor
                   : definition;
    }
    CXCursor definition = clang_getCursorDefinition(function->cursor);
    if (!cursor_is_function(definition) || clang_CXXMethod_isDeleted(definition))
        return clang_getNullCursor();
    if (clang_CXXMethod_isDefaulted(definition))
        return definition;
    Cursors children = cursor_children(definition, entities->scratch);
    bool has_statements = children.count && clang_isStatement(children.at[children.count - 1].kind);
    return has_statements ? definition : clang_getNullCursor();
}

Draft *lower_function(Entities *entities, Entity *function)
{
    if (function->forward.kind != FORWARD_NONE)
        return lower_forwarder(
            &(Lowering){.entities = entities, .arena = entities->scratch, .function = function});
    CXCursor definition = definition_of(entities, function);
    if (clang_Cursor_isNull(definition))
        return NULL;
    Lowering in = {.entities = entities,
                   .arena = entities->scratch,
                   .draft = draft_new(definition),
                   .function = function,
                   .locals = g_hash_table_new(hash_cursor, same_cursor),
                   .labels = g_hash_table_new(g_str_hash, g_str_equal),
                   .gotos = g_hash_table_new(NULL, NULL),
                   .computed_targets = g_ptr_array_new(),
                   .last_use = -1};
    if (function->variable) {
        in.draft->priority = variable_priority(definition, in.arena);
        lower_static(&in, definition);
        g_autoptr(GHashTable) judged = g_hash_table_new(hash_cursor, same_cursor);
        in.judged = judged;
        in.draft->flags |= BODY_INITIALISER | initialiser_flags(&in, definition);
    } else {
        lower_definition(&in, definition);
    }
    draft_end(in.draft, END_RETURN);
    resolve_gotos(&in);
    g_hash_table_unref(in.locals);
    g_hash_table_unref(in.labels);
    g_hash_table_unref(in.gotos);
    g_ptr_array_unref(in.computed_targets);
    arena_clear(in.arena);
    return in.draft;
}
