/* A range-based loop. libclang shows only how its variable is initialised. That leads to the iterator and to
 * `begin`, and the other calls are found by their names. The variable stands for some element of the range.
 */
#include "analyzer/extract/lower/lower.h"

/* The iterator is the only variable that the initialiser names. */
static CXCursor find_iterator(Lowering *in, CXCursor variable)
{
    Cursors names = cursor_descendants(variable, CXCursor_DeclRefExpr, in->arena);
    for (guint i = 0; i < names.count; i++) {
        CXCursor named = clang_getCursorReferenced(names.at[i]);
        if (named.kind == CXCursor_VarDecl &&
            g_str_has_prefix(take_string(clang_getCursorSpelling(named), in->arena), "__begin"))
            return named;
    }
    return clang_getNullCursor();
}

static CXCursor find_begin(Lowering *in, CXCursor iterator)
{
    Cursors calls = cursor_descendants(iterator, CXCursor_CallExpr, in->arena);
    for (guint i = 0; i < calls.count; i++)
        if (cursor_is_named(clang_getCursorReferenced(calls.at[i]), "begin"))
            return clang_getCursorReferenced(calls.at[i]);
    return clang_getNullCursor();
}

/* Calls the method of this name, or else the project's function. */
static void call_by_name(Lowering *in, CXCursor at, CXType type, const char *name, ValueId object)
{
    const Class *class = type.kind == CXType_Record ? class_of(in->entities, type) : NULL;
    CXCursor function = class_method(in->entities, class, name, 0);
    if (class && !class->entity->is_system && clang_Cursor_isNull(function)) {
        function = find_free_function(in, name, type);
        if (clang_Cursor_isNull(function))
            note_unseen(in, at, UNSEEN_HIDDEN_CALL);
    }
    call_hidden(in, at, function, object, (Cursors){0}, 0);
}

Range range_begin(Lowering *in, CXCursor variable, CXCursor expression)
{
    CXCursor iterator = find_iterator(in, variable);
    Range range = {variable, expression, lower_address(in, expression), 0, cursor_type(iterator)};
    if (clang_Cursor_isNull(iterator) || cursor_type(expression).kind != CXType_Record)
        return range;
    range.iterator = call_hidden(in, expression, find_begin(in, iterator), range.object, (Cursors){0}, 0);
    call_by_name(in, expression, cursor_type(expression), "end", range.object);
    return range;
}

static CXCursor find_comparison(Lowering *in, const Class *class, const char *name)
{
    CXCursor method = class_method(in->entities, class, name, 1);
    Cursors members = cursor_children(clang_getCursorDefinition(class->entity->cursor), in->arena);
    for (guint i = 0; i < members.count && clang_Cursor_isNull(method); i++) {
        Cursors friends = members.at[i].kind == CXCursor_FriendDecl
                              ? cursor_children(members.at[i], in->arena)
                              : (Cursors){0};
        if (friends.count && friends.at[0].kind == CXCursor_FunctionDecl &&
            cursor_is_named(friends.at[0], name))
            method = friends.at[0];
    }
    return method;
}

void range_compare(Lowering *in, const Range *range)
{
    const Class *class = class_of(in->entities, range->iterator_type);
    if (!class || class->entity->is_system)
        return;
    CXCursor function = find_comparison(in, class, "operator!=");
    call_hidden(in, range->expression,
                clang_Cursor_isNull(function) ? find_comparison(in, class, "operator==") : function,
                range->iterator, (Cursors){0}, 0);
}

/* The calls are those of the variable's initialiser, from the inside out: `*`, a conversion, a constructor.
 */
void range_take(Lowering *in, const Range *range)
{
    CXCursor variable = range->variable;
    ValueId element = draft_element(in->draft, range->object, 0);
    ValueId cell = define_as_element(in, variable, element);
    ValueId operand = range->iterator;
    bool is_built = false;
    Cursors calls = cursor_descendants(variable, CXCursor_CallExpr, in->arena);
    for (guint i = calls.count; i-- > 0;) {
        CXCursor function = clang_getCursorReferenced(calls.at[i]);
        if (function.kind == CXCursor_Constructor && !copies_bytes(in, function)) {
            bool is_reference = type_is_reference(cursor_type(variable));
            call_implicitly(in, variable, function, is_reference ? draft_new_local(in->draft) : cell, element,
                            0);
        } else if (function.kind != CXCursor_Constructor && cursor_is_function(function)) {
            guint32 scope = in->draft->scope;
            call_hidden(in, variable, function, operand, (Cursors){0}, 0);
            is_built =
                in->draft->scope != scope && type_same(cursor_type(calls.at[i]), cursor_type(variable));
            operand = element;
        }
    }
    bind_names(in, variable, element);
    if (!is_built)
        push_destruction(in, variable, cell, cursor_type(variable), 0);
}

void range_advance(Lowering *in, const Range *range)
{
    guint32 scope = in->draft->scope;
    call_by_name(in, range->variable, range->iterator_type, "operator++", range->iterator);
    draft_close(in->draft, scope, range->variable);
}
