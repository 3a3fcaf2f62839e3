/* The life of objects: initialisation, implicit copies and destruction. */
#include "analyzer/extract/lower/lower.h"

ValueId field_address(Lowering *in, ValueId object, CXCursor field)
{
    CXType type = cursor_type(field);
    if (type.kind == CXType_Record && clang_Cursor_isAnonymousRecordDecl(clang_getTypeDeclaration(type)))
        return object;
    return draft_symbol(in->draft, VALUE_FIELD, object, entity_of(in->entities, SYMBOL_FIELD, field));
}

static DraftOp implicit_call(Lowering *in, CXCursor at, CXCursor method, ValueId object, ValueId other)
{
    ValueId arguments[] = {object, other};
    DraftOp op = draft_call(in->draft, at, function_value(in, method), arguments, other ? 2 : 1);
    op.op.flags = OP_IMPLICIT;
    op.op.written = 1;
    return op;
}

void call_implicitly(Lowering *in, CXCursor at, CXCursor method, ValueId object, ValueId other, guint8 flags)
{
    if (clang_Cursor_isNull(method))
        return;
    if (!other && clang_Cursor_getNumArguments(method) > 0) {
        call_hidden(in, at, method, object, (Cursors){0}, flags);
        return;
    }
    DraftOp op = implicit_call(in, at, method, object, other);
    op.op.flags |= flags;
    draft_emit(in->draft, op);
}

static bool is_destroyed(const Class *class)
{
    return class && class_needs_destruction(class) && !clang_Cursor_isNull(class->destructor);
}

void copy_implicitly(Lowering *in, CXCursor at, CXType type, ValueId to, ValueId from, bool moves)
{
    const Class *class = class_of(in->entities, type);
    if (!class || (!class_has_own_copy(class) && !class_needs_destruction(class)))
        return;
    if (!class->is_closure) {
        call_implicitly(in, at, class_copier(class, moves), to, from ? from : draft_new_local(in->draft), 0);
        return;
    }
    for (guint i = 0; i < class->fields.count; i++) {
        CXCursor field = class->fields.at[i];
        const Class *captured = class_of(in->entities, cursor_type(field));
        if (captured && class_has_own_copy(captured))
            copy_implicitly(in, at, cursor_type(field), field_address(in, to, field),
                            field_address(in, from, field), moves);
    }
}

void destroy_now(Lowering *in, CXCursor at, ValueId object, const Class *class)
{
    if (!is_destroyed(class))
        return;
    DraftOp op = implicit_call(in, at, class->destructor, object, 0);
    if (clang_CXXMethod_isVirtual(class->destructor)) {
        op.op.flags |= OP_VIRTUAL;
        op.entity = class->entity;
    }
    draft_emit(in->draft, op);
}

void push_destruction(Lowering *in, CXCursor at, ValueId address, CXType type, guint8 flags)
{
    const Class *class = class_of(in->entities, type);
    if (!is_destroyed(class))
        return;
    if (type_is_array(type))
        address = draft_element(in->draft, address, 0);
    DraftOp op = implicit_call(in, at, class->destructor, address, 0);
    op.op.flags |= flags;
    draft_push(in->draft, op);
}

/* Whether the field stands beside one that points to a pointer, as in a table of functions to look up by
 * name. */
static bool is_beside_slot(Lowering *in, const DraftValue *field)
{
    const Class *class =
        field->value.kind == VALUE_FIELD ? class_of_member(in->entities, field->entity->cursor) : NULL;
    for (guint i = 0; class && i < class->fields.count; i++) {
        CXType pointee = clang_getPointeeType(cursor_type(class->fields.at[i]));
        CXType core = type_core(pointee);
        if (pointee.kind == CXType_Pointer && (core.kind == CXType_Void || type_is_function(core)))
            return true;
    }
    return false;
}

/* In a static, only pointers matter, and the numbers inside a system's own structs, such as a mutex's kind.
 */
static bool is_plain_data(Lowering *in, ValueId address, ValueId value)
{
    const DraftValue *stored = DRAFT_VALUE(in->draft, value);
    const DraftValue *target = DRAFT_VALUE(in->draft, address);
    if (!value || stored->value.kind == VALUE_STRING)
        return !stored->entity || !is_beside_slot(in, target);
    return stored->value.kind == VALUE_CONSTANT &&
           (!stored->value.number || target->value.kind != VALUE_FIELD || !target->entity->is_system);
}

ValueId initialise(Lowering *in, ValueId address, CXType type, CXCursor expression)
{
    if (type_is_object(type)) {
        Lowered made = lower(in, expression, address);
        if (made.id != address && in->in_static && is_plain_data(in, address, made.id))
            presets_note(in, address, made.id, expression, true);
        else if (made.id != address)
            draft_store(in->draft, expression, address, mark_code(in, made.id, type), OP_OBJECT);
        return made.id == address ? 0 : made.id;
    }
    ValueId value = type_is_reference(type) ? lower_address(in, expression)
                                            : as_stored(in, address, lower_value(in, expression));
    if (in->in_static && is_plain_data(in, address, value))
        presets_note(in, address, value, expression, false);
    else
        draft_store(in->draft, expression, address, value, 0);
    return 0;
}

/* A field's operands may also be a bit width or an array's size; its initialiser has its own type. */
CXCursor default_initialiser(Lowering *in, CXCursor field)
{
    Cursors operands = cursor_operands(field, in->arena);
    if (!operands.count || clang_Cursor_isBitField(field))
        return clang_getNullCursor();
    CXCursor last = operands.at[operands.count - 1];
    CXType type = cursor_type(field);
    return type_is_reference(type) || type_same(cursor_type(last), type) ? last : clang_getNullCursor();
}

bool initialise_as_declared(Lowering *in, ValueId object, CXCursor field)
{
    CXCursor initialiser = default_initialiser(in, field);
    if (clang_Cursor_isNull(initialiser))
        return false;
    ValueId self = in->self;
    guint32 scope = in->draft->scope;
    in->self = object;
    initialise(in, field_address(in, object, field), cursor_type(field), initialiser);
    draft_close(in->draft, scope, initialiser);
    in->self = self;
    return true;
}
