/* `new` and `delete`. libclang names neither's operator, so it is found by its name and its number of
 * parameters. */
#include "analyzer/extract/lower/lower.h"

#include <string.h>

/* The text after the keyword, and whether that has `::` before it. */
static const char *after_keyword(Lowering *in, CXCursor expression, bool *is_global)
{
    const char *text = entities_text_spelled(in->entities, cursor_start(expression), NULL);
    *is_global = g_str_has_prefix(text, "::");
    text += strspn(text, ": \t\n");
    text += identifier_length(text);
    return text + strspn(text, " \t\n");
}

/* The last character before the operand that is not a space. */
static char sign_before(Lowering *in, CXCursor operand)
{
    const char *start;
    const char *text = entities_text_expanded(in->entities, cursor_start(operand), &start);
    while (text > start && g_ascii_isspace(text[-1]))
        text--;
    return (char)(text > start ? text[-1] : '\0');
}

/* The operands are the placement arguments, an array's size and the initialiser, any of which may be missing.
 */
typedef struct {
    Cursors placement;
    CXCursor size, initialiser;
    bool is_global;
} New;

static New read_new(Lowering *in, CXCursor expression, CXType type)
{
    New parts = {cursor_operands(expression, in->arena), clang_getNullCursor(), clang_getNullCursor(), false};
    Cursors *left = &parts.placement;
    bool is_placed = *after_keyword(in, expression, &parts.is_global) == '(';
    if (left->count && type_same(type_element(cursor_type(left->at[left->count - 1])), type_element(type)) &&
        (type_is_object(cursor_type(left->at[left->count - 1])) ||
         sign_before(in, left->at[left->count - 1]) != '['))
        parts.initialiser = left->at[--left->count];
    if (!left->count)
        return parts;
    CXCursor last = left->at[left->count - 1];
    if (type_width(cursor_type(last)) && cursor_type(last).kind != CXType_Pointer &&
        (!is_placed || sign_before(in, last) == '['))
        parts.size = left->at[--left->count];
    return parts;
}

static void call_replaceable(Lowering *in, CXCursor at, const char *name, ValueId argument)
{
    if (in->function->is_system)
        return;
    ValueId callee = draft_symbol(in->draft, VALUE_FUNCTION, 0, entity_of_replaceable(in->entities, name));
    DraftOp op = draft_call(in->draft, at, callee, &argument, 1);
    op.op.flags = OP_IMPLICIT;
    draft_emit(in->draft, op);
}

static bool takes_placement(CXCursor function, Cursors placement)
{
    for (guint i = 0; i < placement.count; i++) {
        CXType parameter = type_referent(clang_getArgType(cursor_type(function), i + 1));
        if (!type_same(parameter, cursor_type(placement.at[i])))
            return false;
    }
    return clang_Cursor_getNumArguments(function) == (int)placement.count + 1;
}

static CXCursor class_allocator(Lowering *in, const Class *class, const char *name, Cursors placement)
{
    CXCursor found = clang_getNullCursor();
    for (guint i = 0; class && i < class->methods.count; i++)
        if (takes_placement(class->methods.at[i], placement) && cursor_is_named(class->methods.at[i], name))
            found = class->methods.at[i];
    for (guint i = 0; class && i < class->bases.count && clang_Cursor_isNull(found); i++)
        found = class_allocator(in, class_of(in->entities, cursor_type(class->bases.at[i])), name, placement);
    return found;
}

/* The library's forms take an address, or a tag of its own such as std::nothrow. */
static bool is_library_placement(Cursors placement)
{
    for (guint i = 0; i < placement.count; i++) {
        CXType type = cursor_type(placement.at[i]);
        bool is_address = type.kind == CXType_Pointer && clang_getPointeeType(type).kind == CXType_Void;
        if (!is_address && !cursor_is_standard(clang_getTypeDeclaration(type)))
            return false;
    }
    return true;
}

static CXCursor global_allocator(Lowering *in, const char *name, Cursors placement)
{
    for (guint i = 0; i < in->entities->hidden_callees->len; i++) {
        CXCursor function = g_array_index(in->entities->hidden_callees, CXCursor, i);
        if (takes_placement(function, placement) && cursor_is_named(function, name))
            return function;
    }
    in->entities->missed_declaration = true;
    return clang_getNullCursor();
}

/* Gives the address at which the object is placed, or 0 for new memory. */
static ValueId allocate(Lowering *in, CXCursor expression, const New *parts, const Class *class)
{
    const char *name = clang_Cursor_isNull(parts->size) ? "operator new" : "operator new[]";
    bool is_library = is_library_placement(parts->placement);
    CXCursor function = class_allocator(
        in, class && !parts->is_global && !class->entity->is_system ? class : NULL, name, parts->placement);
    if (clang_Cursor_isNull(function) && !is_library && !in->function->is_system) {
        function = global_allocator(in, name, parts->placement);
        if (clang_Cursor_isNull(function))
            note_unseen(in, expression, UNSEEN_HIDDEN_CALL);
    }
    bool is_at_address =
        is_library && parts->placement.count && cursor_type(parts->placement.at[0]).kind == CXType_Pointer;
    if (!clang_Cursor_isNull(function) && !is_at_address) {
        call_hidden(in, expression, function, 0, parts->placement, 0);
        return 0;
    }
    ValueId address = 0;
    for (guint i = 0; i < parts->placement.count; i++)
        address = lower_value(in, parts->placement.at[i]);
    if (is_library && !is_at_address)
        call_replaceable(in, expression, name, 0);
    return is_at_address ? address : 0;
}

Lowered lower_new(Lowering *in, CXCursor expression)
{
    CXType type = clang_getCanonicalType(clang_getPointeeType(cursor_type(expression)));
    New parts = read_new(in, expression, type);
    if (!clang_Cursor_isNull(parts.size))
        lower_value(in, parts.size);
    ValueId placement = allocate(in, expression, &parts, class_of(in->entities, type));
    ValueId pointer = draft_new_local(in->draft);
    draft_store(in->draft, expression, pointer, placement, placement ? 0 : OP_NEW);
    ValueId object = draft_load(in->draft, pointer);
    bool in_static = in->in_static;
    in->in_static = false;
    if (!clang_Cursor_isNull(parts.initialiser))
        initialise(in, object, cursor_type(parts.initialiser), parts.initialiser);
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
    destroy_now(in, expression, object, class);
    bool is_global;
    const char *name =
        *after_keyword(in, expression, &is_global) == '[' ? "operator delete[]" : "operator delete";
    CXCursor function = clang_getNullCursor();
    for (guint count = 1; count <= 3 && !is_global && clang_Cursor_isNull(function); count++)
        function = class_method(in->entities, class, name, count);
    if (clang_Cursor_isNull(function))
        call_replaceable(in, expression, name, 0);
    else
        call_hidden(in, expression, function, object, (Cursors){0}, 0);
}
