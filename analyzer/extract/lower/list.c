/* Braced and parenthesised lists. libclang shows a braced list as it is written, without the constructors,
 * conversions and defaults that the compiler adds, so those are worked out here. */
#include "analyzer/extract/attributes.h"
#include "analyzer/extract/lower/lower.h"

/* The position in a braced list: which member or element of which object comes next. */
typedef struct {
    ValueId address;
    CXType type;
    guint next;
} Slot;

static void lower_list_as(Lowering *in, CXCursor list, ValueId object, CXType type);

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

static void fill_defaults(Lowering *in, CXCursor list, Slot *slot, guint until);

/* What a list leaves out is built from empty braces. */
static void initialise_empty(Lowering *in, CXCursor list, Slot member)
{
    const Class *class = class_of(in->entities, member.type);
    if (class && !type_is_array(member.type) &&
        (class->has_constructors || class->is_polymorphic || class->entity->is_system))
        call_implicitly(in, list, class->default_constructor, member.address, 0, 0);
    else
        fill_defaults(in, list, &member, G_MAXUINT);
}

/* Initialises the members before number `until` that have had no item. One element stands for all of an
 * array's. */
static void fill_defaults(Lowering *in, CXCursor list, Slot *slot, guint until)
{
    const Class *class = class_of(in->entities, slot->type);
    if (!class || class->is_union || clang_isPODType(type_element(slot->type)))
        return;
    until = MIN(until, slot_size(in, slot));
    if (type_is_array(slot->type)) {
        if (slot->next < until)
            initialise_empty(in, list, take_member(in, slot));
        return;
    }
    while (slot->next < until) {
        guint index = slot->next;
        guint32 first_op = in->draft->ops->len;
        Slot member = take_member(in, slot);
        if (index < class->bases.count ||
            !initialise_as_declared(in, slot->address, class->fields.at[index - class->bases.count]))
            initialise_empty(in, list, member);
        /* A member's initialiser stands in its class, but a reader looks for it in this function. */
        for (guint32 i = first_op; i < in->draft->ops->len; i++)
            DRAFT_OP(in->draft, i)->at = list;
    }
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
        Slot skipped = *TOP(stack);
        if (seek(in, TOP(stack), parts.at[i]))
            fill_defaults(in, parts.at[i], &skipped, TOP(stack)->next);
        else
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
    return !class || !class->has_constructors;
}

/* A list hides the conversion of a callable object to the pointer or std::function that receives it. */
static bool is_converted_code(Lowering *in, const Slot *member, CXCursor item)
{
    const Class *class = class_of(in->entities, cursor_type(item));
    return class && class->is_callable && !class->entity->is_system && !type_is_reference(member->type) &&
           !type_same(cursor_type(item), member->type);
}

static bool is_or_derives(Lowering *in, CXType type, CXType base)
{
    const Class *class = type.kind == CXType_Record ? class_of(in->entities, type) : NULL;
    for (guint i = 0; class && i < class->bases.count; i++)
        if (is_or_derives(in, cursor_type(class->bases.at[i]), base))
            return true;
    return type_same(type, base);
}

/* How well an item suits a parameter: 0 for not at all, and more for better. */
static guint suitability(Lowering *in, CXCursor item, CXType parameter)
{
    CXType wanted = type_referent(parameter);
    CXType given = cursor_type(item);
    bool gives_pointer = given.kind == CXType_Pointer || type_is_array(given) || type_is_function(given);
    if (is_or_derives(in, given, wanted) ||
        (gives_pointer && wanted.kind == CXType_Pointer && type_same(type_core(given), type_core(wanted))))
        return 4;
    if (wanted.kind == CXType_Record || given.kind == CXType_Record || given.kind == CXType_Void)
        return 1;
    if (gives_pointer || given.kind == CXType_NullPtr)
        return wanted.kind == CXType_Pointer ? 3 : wanted.kind == CXType_Bool ? 2 : 0;
    return wanted.kind == CXType_Pointer ? 2 : 3;
}

static guint constructor_suitability(Lowering *in, CXCursor method, Cursors items)
{
    int count = clang_Cursor_getNumArguments(method);
    if (method.kind != CXCursor_Constructor || clang_CXXMethod_isDeleted(method) ||
        count < (int)items.count ||
        (count > (int)items.count &&
         !cursor_operands(clang_Cursor_getArgument(method, items.count), in->arena).count))
        return 0;
    bool copies =
        clang_CXXConstructor_isCopyConstructor(method) || clang_CXXConstructor_isMoveConstructor(method);
    guint sum = 1;
    for (guint i = 0; i < items.count; i++) {
        guint one = suitability(in, items.at[i], clang_getArgType(cursor_type(method), i));
        if (!one || (copies && one < 4))
            return 0;
        sum += one;
    }
    return sum;
}

/* A null cursor unless one suits the items best. A template is never found. */
static CXCursor choose_constructor(Lowering *in, const Class *class, Cursors items)
{
    CXCursor chosen = clang_getNullCursor();
    guint best = 0;
    for (guint i = 0; i < class->methods.count; i++) {
        guint suits = constructor_suitability(in, class->methods.at[i], items);
        if (suits && suits >= best)
            chosen = suits > best ? class->methods.at[i] : clang_getNullCursor();
        best = MAX(best, suits);
    }
    return chosen;
}

/* A table of constants is built by the compiler. */
static bool is_constant_entry(Lowering *in, CXCursor constructor, Cursors items)
{
    for (guint i = 0; i < items.count; i++)
        if (type_holds_code(in->entities, cursor_type(items.at[i])))
            return false;
    return in->in_static && declaration_is_constexpr(constructor, in->arena);
}

/* The operator by which an object of the item's class becomes the member, or a null cursor. */
static CXCursor choose_conversion(Lowering *in, const Class *class, CXType to)
{
    CXCursor chosen = clang_getNullCursor();
    for (guint i = 0; class && i < class->methods.count; i++) {
        CXCursor method = class->methods.at[i];
        if (method.kind != CXCursor_ConversionFunction || clang_CXXMethod_isExplicit(method))
            continue;
        CXType result = type_referent(clang_getCursorResultType(method));
        if (type_same(result, to) ||
            (clang_Cursor_isNull(chosen) && !type_is_object(result) && !type_is_object(to)))
            chosen = method;
    }
    for (guint i = 0; class && i < class->bases.count && clang_Cursor_isNull(chosen); i++)
        chosen = choose_conversion(in, class_of(in->entities, cursor_type(class->bases.at[i])), to);
    return chosen;
}

static bool convert_by_operator(Lowering *in, const Slot *member, CXCursor item)
{
    CXType type = cursor_type(item);
    const Class *from = type.kind == CXType_Record ? class_of(in->entities, type) : NULL;
    if (!from || from->entity->is_system || from->is_closure)
        return false;
    CXCursor conversion = choose_conversion(in, from, member->type);
    if (clang_Cursor_isNull(conversion))
        return false;
    ValueId result = call_hidden(in, item, conversion, lower_address(in, item), (Cursors){0}, 0);
    draft_store(in->draft, item, member->address, result, type_is_object(member->type) ? OP_OBJECT : 0);
    return true;
}

static bool convert_by_constructor(Lowering *in, const Slot *member, CXCursor item)
{
    const Class *to = member->type.kind == CXType_Record ? class_of(in->entities, member->type) : NULL;
    if (!to || to->entity->is_system || !to->has_constructors)
        return false;
    Cursors items =
        item.kind == CXCursor_InitListExpr ? cursor_operands(item, in->arena) : (Cursors){&item, 1};
    CXCursor constructor = choose_constructor(in, to, items);
    if (clang_Cursor_isNull(constructor) && !in->in_static)
        note_unseen(in, item, UNSEEN_HIDDEN_CALL);
    if (clang_Cursor_isNull(constructor) || is_constant_entry(in, constructor, items))
        return false;
    call_hidden(in, item, constructor, member->address, items, 0);
    return true;
}

static bool is_moved(Lowering *in, CXCursor item)
{
    CXCursor stripped = cursor_strip(item, in->arena);
    return stripped.kind == CXCursor_CXXStaticCastExpr ||
           (stripped.kind == CXCursor_CallExpr &&
            clang_getCanonicalType(clang_getCursorResultType(clang_getCursorReferenced(stripped))).kind ==
                CXType_RValueReference);
}

static void initialise_member(Lowering *in, const Slot *member, CXCursor item)
{
    bool converts = !type_is_reference(member->type) && !is_or_derives(in, cursor_type(item), member->type);
    if (converts && (convert_by_operator(in, member, item) || convert_by_constructor(in, member, item)))
        return;
    if (type_is_object(member->type) && item.kind == CXCursor_InitListExpr) {
        lower_list_as(in, item, member->address, member->type);
    } else if (is_converted_code(in, member, item)) {
        draft_store(in->draft, item, member->address,
                    with_type(in, lower_address(in, item), cursor_type(item)), 0);
    } else if (type_is_object(member->type) && !type_is_object(cursor_type(item))) {
        draft_store(in->draft, item, member->address, lower_value(in, item), 0);
    } else {
        ValueId source = initialise(in, member->address, member->type, item);
        if (source && is_or_derives(in, cursor_type(item), member->type))
            copy_implicitly(in, item, member->type, member->address, source, is_moved(in, item));
    }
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
    initialise_member(in, &member, item);
}

static void lower_list_as(Lowering *in, CXCursor list, ValueId object, CXType type)
{
    Cursors items = cursor_operands(list, in->arena);
    if (items.count == 1 && type_same(cursor_type(items.at[0]), type)) {
        initialise_member(in, &(Slot){object, type, 0}, items.at[0]);
        return;
    }
    const Class *class = type.kind == CXType_Record ? class_of(in->entities, type) : NULL;
    if (!in->in_static && class && clang_isPODType(type))
        draft_store(in->draft, list, object, draft_constant(in->draft, 0), OP_OBJECT);
    g_autoptr(GArray) stack = g_array_new(FALSE, TRUE, sizeof(Slot));
    Slot outermost = {object, type, 0};
    g_array_append_val(stack, outermost);
    for (guint i = 0; i < items.count; i++) {
        /* In parentheses, a member's own initialiser is shown as an item with nothing in it. */
        if (list.kind == CXCursor_CXXParenListInitExpr && items.at[i].kind == CXCursor_UnexposedExpr &&
            !cursor_operands(items.at[i], in->arena).count)
            break;
        lower_item(in, stack, items.at[i]);
    }
    if (class && class->has_constructors && !items.count)
        call_implicitly(in, list, class->default_constructor, object, 0, 0);
    else
        for (guint i = stack->len; i-- > 0;)
            fill_defaults(in, list, &g_array_index(stack, Slot, i), G_MAXUINT);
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
