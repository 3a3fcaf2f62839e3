/* The life of objects: initialisation, lists, new, delete and destruction. */
#include "analyzer/extract/lower/lower.h"

/* The position in a braced list: which member or element of which object comes next. */
typedef struct {
    ValueId address;
    CXType type;
    guint next;
} Slot;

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
    DraftOp op = implicit_call(in, at, method, object, other);
    op.op.flags |= flags;
    draft_emit(in->draft, op);
}

static bool is_destroyed(const Class *class)
{
    return class && class->needs_destruction && !clang_Cursor_isNull(class->destructor);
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

/* In a static, only pointers matter, and the numbers inside a system's own structs, such as a mutex's kind.
 */
static bool is_plain_data(Lowering *in, ValueId address, ValueId value)
{
    const DraftValue *stored = DRAFT_VALUE(in->draft, value);
    const DraftValue *target = DRAFT_VALUE(in->draft, address);
    if (!value || stored->value.kind == VALUE_STRING)
        return true;
    return stored->value.kind == VALUE_CONSTANT &&
           (!stored->value.number || target->value.kind != VALUE_FIELD || !target->entity->is_system);
}

void initialise(Lowering *in, ValueId address, CXType type, CXCursor expression)
{
    if (type_is_object(type)) {
        Lowered made = lower(in, expression, address);
        if (made.id != address && in->in_static && is_plain_data(in, address, made.id))
            presets_note(in, address, made.id, expression, true);
        else if (made.id != address)
            draft_store(in->draft, expression, address, mark_code(in, made.id, type), OP_OBJECT);
        return;
    }
    ValueId value = type_is_reference(type) ? lower_address(in, expression)
                                            : as_stored(in, address, lower_value(in, expression));
    if (in->in_static && is_plain_data(in, address, value))
        presets_note(in, address, value, expression, false);
    else
        draft_store(in->draft, expression, address, value, 0);
}

/* A field's operands may also be a bit width or an array's size; its initialiser has its own type. */
static CXCursor default_initialiser(Lowering *in, CXCursor field)
{
    Cursors operands = cursor_operands(field, in->arena);
    if (!operands.count || clang_Cursor_isBitField(field))
        return clang_getNullCursor();
    CXCursor last = operands.at[operands.count - 1];
    CXType type = cursor_type(field);
    return type_is_reference(type) || type_same(cursor_type(last), type) ? last : clang_getNullCursor();
}

void initialise_by_default(Lowering *in, ValueId object, CXCursor field)
{
    CXType type = cursor_type(field);
    CXCursor initialiser = default_initialiser(in, field);
    const Class *class = class_of(in->entities, type);
    if (!clang_Cursor_isNull(initialiser)) {
        ValueId self = in->self;
        guint32 scope = in->draft->scope;
        in->self = object;
        initialise(in, field_address(in, object, field), type, initialiser);
        draft_close(in->draft, scope, initialiser);
        in->self = self;
    } else if (class) {
        call_implicitly(in, field, class->default_constructor, field_address(in, object, field), 0, 0);
    }
}

static guint slot_size(Lowering *in, const Slot *slot)
{
    if (type_is_array(slot->type))
        return slot->type.kind == CXType_ConstantArray ? (guint)clang_getArraySize(slot->type) : G_MAXUINT;
    const Class *class = class_of(in->entities, slot->type);
    if (!class)
        return 0;
    return class->is_union ? MIN(class->fields.count, 1) : class->bases.count + class->fields.count;
}

/* Steps over the slot's next member or element, and returns it. */
static Slot take_member(Lowering *in, Slot *slot)
{
    guint index = slot->next++;
    if (type_is_array(slot->type))
        return (Slot){draft_element(in->draft, slot->address, draft_constant(in->draft, index)),
                      clang_getCanonicalType(clang_getArrayElementType(slot->type)), 0};
    const Class *class = class_of(in->entities, slot->type);
    if (!class || index >= class->bases.count + class->fields.count)
        return (Slot){0};
    if (index < class->bases.count)
        return (Slot){slot->address, cursor_type(class->bases.at[index]), 0};
    CXCursor field = class->fields.at[index - class->bases.count];
    if (clang_Cursor_isBitField(field) && cursor_is_named(field, ""))
        return take_member(in, slot);
    return (Slot){field_address(in, slot->address, field), cursor_type(field), 0};
}

/* False if the designator names nothing in the slot. */
static bool seek(Lowering *in, Slot *slot, CXCursor designator)
{
    gint64 index;
    const Class *class = slot->type.kind == CXType_Record ? class_of(in->entities, slot->type) : NULL;
    if (designator.kind != CXCursor_MemberRef) {
        bool is_constant = cursor_constant(designator, &index);
        slot->next = is_constant ? (guint)index : 0;
        return is_constant && type_is_array(slot->type);
    }
    CXCursor field = clang_getCursorReferenced(designator);
    for (guint i = 0; class && i < class->fields.count; i++) {
        if (clang_equalCursors(class->fields.at[i], field)) {
            slot->next = class->bases.count + i;
            return true;
        }
    }
    return false;
}

#define TOP(stack) (&g_array_index((stack), Slot, (stack)->len - 1))

/* Follows `.a.b[2] =` from the outermost object, and returns the value. */
static CXCursor follow_designators(Lowering *in, GArray *stack, Cursors parts)
{
    g_array_set_size(stack, 1);
    for (guint i = 0; i + 1 < parts.count; i++) {
        bool ends_range = i > 0 && parts.at[i].kind != CXCursor_MemberRef &&
                          parts.at[i - 1].kind != CXCursor_MemberRef &&
                          !type_is_array(clang_getCanonicalType(clang_getArrayElementType(TOP(stack)->type)));
        if (ends_range) {
            presets_abandon(in);
            continue;
        }
        if (i > 0) {
            Slot inner = take_member(in, TOP(stack));
            g_array_append_val(stack, inner);
        }
        if (!seek(in, TOP(stack), parts.at[i]))
            presets_abandon(in);
    }
    return parts.at[parts.count - 1];
}

/* Whether the item is meant for the member's own first member, with the braces left out. */
static bool elides_braces(Lowering *in, const Slot *member, CXCursor item)
{
    CXType type = cursor_type(item);
    if (!type_is_object(member->type) || item.kind == CXCursor_InitListExpr ||
        type_same(type, member->type) || item.kind == CXCursor_StringLiteral || !slot_size(in, member))
        return false;
    const Class *class = member->type.kind == CXType_Record ? class_of(in->entities, member->type) : NULL;
    for (guint i = 0; class && i < class->methods.count; i++)
        if (class->methods.at[i].kind == CXCursor_Constructor &&
            !clang_CXXMethod_isDefaulted(class->methods.at[i]))
            return false;
    return true;
}

/* A list hides the conversion of a callable object to the pointer or std::function that receives it. */
static bool is_converted_code(Lowering *in, const Slot *member, CXCursor item)
{
    const Class *class = class_of(in->entities, cursor_type(item));
    return class && class->is_callable && !class->entity->is_system && !type_is_reference(member->type) &&
           !type_same(cursor_type(item), member->type);
}

static void lower_item(Lowering *in, GArray *stack, CXCursor item)
{
    Cursors parts = {0};
    if (item.kind == CXCursor_UnexposedExpr && cursor_type(item).kind == CXType_Void)
        parts = cursor_children(item, in->arena);
    if (parts.count > 1)
        item = follow_designators(in, stack, parts);
    else
        while (stack->len > 1 && TOP(stack)->next >= slot_size(in, TOP(stack)))
            g_array_set_size(stack, stack->len - 1);
    Slot member = take_member(in, TOP(stack));
    while (elides_braces(in, &member, item)) {
        g_array_append_val(stack, member);
        member = take_member(in, TOP(stack));
    }
    if (type_is_object(member.type) && item.kind == CXCursor_InitListExpr)
        lower_list_as(in, item, member.address, member.type);
    else if (is_converted_code(in, &member, item))
        draft_store(in->draft, item, member.address,
                    with_type(in, lower_address(in, item), cursor_type(item)), 0);
    else if (type_is_object(member.type) && !type_is_object(cursor_type(item)))
        draft_store(in->draft, item, member.address, lower_value(in, item), 0);
    else
        initialise(in, member.address, member.type, item);
}

void lower_list_as(Lowering *in, CXCursor list, ValueId object, CXType type)
{
    Cursors items = cursor_operands(list, in->arena);
    if (items.count == 1 && type_same(cursor_type(items.at[0]), type)) {
        initialise(in, object, type, items.at[0]);
        return;
    }
    const Class *class = type.kind == CXType_Record ? class_of(in->entities, type) : NULL;
    if (!in->in_static && class && clang_isPODType(type))
        draft_store(in->draft, list, object, draft_constant(in->draft, 0), OP_OBJECT);
    g_autoptr(GArray) stack = g_array_new(FALSE, TRUE, sizeof(Slot));
    Slot outermost = {object, type, 0};
    g_array_append_val(stack, outermost);
    for (guint i = 0; i < items.count; i++)
        lower_item(in, stack, items.at[i]);
    if (!class || class->is_union || clang_isPODType(type))
        return;
    for (guint i = MAX(g_array_index(stack, Slot, 0).next, class->bases.count) - class->bases.count;
         i < class->fields.count; i++)
        initialise_by_default(in, object, class->fields.at[i]);
}

static bool is_or_derives(Lowering *in, CXType type, CXType base)
{
    const Class *class = type.kind == CXType_Record ? class_of(in->entities, type) : NULL;
    for (guint i = 0; class && i < class->bases.count; i++)
        if (is_or_derives(in, cursor_type(class->bases.at[i]), base))
            return true;
    return type_same(type, base);
}

/* Braces round an object of the list's own type make no new one: they bind a reference to it. */
Lowered lower_list(Lowering *in, CXCursor list, ValueId into)
{
    CXType type = cursor_type(list);
    Cursors items = cursor_operands(list, in->arena);
    if (!type_is_object(type)) {
        for (guint i = 1; i < items.count; i++)
            lower(in, items.at[i], 0);
        return items.count ? lower(in, items.at[0], 0) : (Lowered){draft_constant(in->draft, 0), false};
    }
    if (items.count == 1 && is_or_derives(in, cursor_type(items.at[0]), type))
        return lower(in, items.at[0], into);
    ValueId object = into ? into : draft_new_local(in->draft);
    lower_list_as(in, list, object, type);
    if (!into)
        push_destruction(in, list, object, type, 0);
    return (Lowered){object, true};
}

/* The operands are the placement arguments, an array's size and the initialiser, any of which may be missing.
 */
Lowered lower_new(Lowering *in, CXCursor expression)
{
    CXType type = clang_getCanonicalType(clang_getPointeeType(cursor_type(expression)));
    Cursors operands = cursor_operands(expression, in->arena);
    CXCursor last = operands.count ? operands.at[operands.count - 1] : clang_getNullCursor();
    bool is_initialised = type_same(type_element(cursor_type(last)), type_element(type));
    ValueId pointer = draft_new_local(in->draft);
    ValueId placement = 0;
    for (guint i = 0; i + is_initialised < operands.count; i++) {
        ValueId value = lower_value(in, operands.at[i]);
        if (i == 0 && cursor_type(operands.at[0]).kind == CXType_Pointer)
            placement = value;
    }
    const Class *class = class_of(in->entities, type);
    if (class && !class->entity->is_system && operands.count == is_initialised &&
        !g_str_equal(cursor_first_token(expression, in->arena), "::"))
        call_implicitly(in, expression, class->operator_new, draft_constant(in->draft, 1), 0, 0);
    draft_store(in->draft, expression, pointer, placement, placement ? 0 : OP_NEW);
    ValueId object = draft_load(in->draft, pointer);
    bool in_static = in->in_static;
    in->in_static = false;
    if (is_initialised)
        initialise(in, object, cursor_type(last), last);
    in->in_static = in_static;
    return (Lowered){object, false};
}

void lower_delete(Lowering *in, CXCursor expression)
{
    Cursors operands = cursor_operands(expression, in->arena);
    if (!operands.count)
        return;
    ValueId object = lower_value(in, operands.at[0]);
    CXType pointer = cursor_type(cursor_strip(operands.at[0], in->arena));
    const Class *class = class_of(in->entities, clang_getCanonicalType(clang_getPointeeType(pointer)));
    if (is_destroyed(class)) {
        DraftOp op = implicit_call(in, expression, class->destructor, object, 0);
        if (clang_CXXMethod_isVirtual(class->destructor)) {
            op.op.flags |= OP_VIRTUAL;
            op.entity = class->entity;
        }
        draft_emit(in->draft, op);
    }
    if (class && !g_str_equal(cursor_first_token(expression, in->arena), "::"))
        call_implicitly(in, expression, class->operator_delete, object, 0, 0);
}
