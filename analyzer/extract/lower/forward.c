/* The bodies of functions that only hand their arguments on: aliases, ifuncs, pointers to virtual methods,
 * and the library's allocation functions where the project replaces them. */
#include "analyzer/extract/lower/lower.h"

#include <string.h>

/* The target of an alias is defined in the same unit, so it is among the roots. */
static CXCursor find_target(Lowering *in, const char *name)
{
    const GPtrArray *functions = in->entities->functions;
    for (guint i = 0; i < functions->len; i++) {
        const Entity *function = functions->pdata[i];
        if (function == in->function || function->is_system || !cursor_is_function(function->cursor))
            continue;
        bool is_mangled = g_str_has_prefix(name, "_Z");
        if (is_mangled ? strcmp(take_string(clang_Cursor_getMangling(function->cursor), in->arena), name) == 0
                       : cursor_is_named(function->cursor, name))
            return function->cursor;
    }
    in->entities->missed_declaration = true;
    return clang_getNullCursor();
}

static ValueId resolve(Lowering *in, CXCursor resolver)
{
    Draft *draft = in->draft;
    DraftOp call = draft_call(draft, draft->definition, function_value(in, resolver), NULL, 0);
    call.op.target = draft_new_local(draft);
    call.op.flags = OP_CODE;
    draft_emit(draft, call);
    return draft_as_code(draft, draft_load(draft, call.op.target));
}

/* `shape` declares the parameters. */
static DraftOp call_with_parameters(Lowering *in, ValueId callee, CXCursor shape)
{
    Draft *draft = in->draft;
    guint first = cursor_has_this(shape);
    ValueId *arguments = ARENA_NEW(in->arena, ValueId, draft->parameter_count + 1);
    guint32 written = first && !clang_CXXMethod_isConst(shape);
    for (guint32 i = 0; i < draft->parameter_count; i++) {
        arguments[i] = draft_load(draft, draft_local(draft, i));
        if (i < first)
            continue;
        CXType type = clang_getArgType(cursor_type(shape), i - first);
        arguments[i] = mark_code(in, arguments[i], type);
        written |= i < 32 && points_to_mutable(type) ? 1U << i : 0;
    }
    DraftOp call = draft_call(draft, draft->definition, callee, arguments, draft->parameter_count);
    call.op.written = written;
    return call;
}

static void return_result(Lowering *in, DraftOp call, CXType type)
{
    Draft *draft = in->draft;
    bool is_object = type.kind == CXType_Record;
    call.op.flags |= (is_object ? OP_OBJECT : 0) | (type_holds_code(in->entities, type) ? OP_CODE : 0);
    if (type.kind != CXType_Void)
        call.op.target = is_object ? draft_result(draft) : draft_new_local(draft);
    draft_emit(draft, call);
    ValueId result = is_object ? 0 : mark_code(in, draft_load(draft, call.op.target), type);
    draft_emit(draft, (DraftOp){.op = {.kind = OP_RETURN, .value = result}, .at = draft->definition});
    draft_end(draft, END_RETURN);
}

Draft *lower_forwarder(Lowering *in)
{
    const Forward *forward = &in->function->forward;
    CXCursor target = forward->target_name ? find_target(in, forward->target_name) : forward->declaration;
    if (clang_Cursor_isNull(target))
        return NULL;
    bool is_resolved = forward->kind == FORWARD_RESOLVED;
    CXCursor shape = is_resolved ? forward->declaration : target;
    Draft *draft = in->draft = draft_new(forward->declaration);
    draft->flags = forward->is_weak ? BODY_WEAK : 0;
    draft->parameter_count = draft->local_count =
        (guint32)MAX(clang_Cursor_getNumArguments(shape), 0) + cursor_has_this(shape);
    DraftOp call =
        call_with_parameters(in, is_resolved ? resolve(in, target) : function_value(in, target), shape);
    const Class *class = forward->kind == FORWARD_VIRTUAL ? class_of_member(in->entities, target) : NULL;
    if (class) {
        call.op.flags = OP_VIRTUAL;
        call.entity = class->entity;
    }
    return_result(in, call, clang_getCanonicalType(clang_getCursorResultType(shape)));
    return draft;
}
