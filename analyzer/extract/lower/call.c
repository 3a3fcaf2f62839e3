/* Calls: of functions, methods, operators, constructors and pointers. */
#include "analyzer/extract/lower/lower.h"

#include <string.h>

typedef struct {
    CXCursor cursor;
    CXCursor function; /* null for a call through a pointer */
    CXType type;       /* of the function */
    ValueId callee;
    CXCursor object;      /* the expression that gives `this`, or null */
    guint first_explicit; /* 1 where an operator's first argument is its object */
    ValueId *arguments;
    guint count;
    guint32 written;
} Call;

/* Functions that only hand their argument back. The compiler treats them as built in too. */
static const char *const identities[] = {"move", "forward", "move_if_noexcept", "as_const"};
static const char *const address_takers[] = {"addressof", "__addressof", "__builtin_addressof"};

ValueId function_value(Lowering *in, CXCursor function)
{
    Entity *entity = entity_of(in->entities, SYMBOL_FUNCTION, function);
    return draft_as_code(in->draft, draft_symbol(in->draft, VALUE_FUNCTION, 0, entity));
}

ValueId builtin_value(Lowering *in, const char *name)
{
    return draft_symbol(in->draft, VALUE_FUNCTION, 0, entity_named(in->entities, SYMBOL_FUNCTION, name));
}

void note_unseen(Lowering *in, CXCursor at, Unseen why)
{
    draft_emit(in->draft, (DraftOp){.op = {.kind = OP_UNSEEN, .unseen = why}, .at = at});
}

ValueId with_type(Lowering *in, ValueId address, CXType type)
{
    const Class *class = type.kind == CXType_Record ? class_of(in->entities, type) : NULL;
    if (!class || ((!class->is_callable || class->entity->is_system) && clang_Cursor_isNull(class->unlock)))
        return address;
    return mark_code(in, draft_symbol(in->draft, VALUE_TYPED, address, class->entity), type);
}

static bool is_one_of(const char *name, const char *const *names, gsize count)
{
    for (gsize i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static void add_argument(Call *call, ValueId value, bool is_written)
{
    if (is_written && call->count < 32)
        call->written |= 1U << call->count;
    call->arguments[call->count++] = value;
}

bool points_to_mutable(CXType type)
{
    return (type.kind == CXType_Pointer || type_is_reference(type)) &&
           !clang_isConstQualifiedType(clang_getPointeeType(type));
}

/* A null cursor if the parameter has none. */
static CXCursor default_argument(Lowering *in, CXCursor function, guint parameter)
{
    Cursors given = cursor_operands(clang_Cursor_getArgument(function, parameter), in->arena);
    return given.count ? given.at[given.count - 1] : clang_getNullCursor();
}

/* A default argument has no children and no place; its expression stands under the parameter. */
static CXCursor written_argument(Lowering *in, const Call *call, CXCursor argument, guint parameter)
{
    if (argument.kind != CXCursor_UnexposedExpr || clang_Cursor_isNull(call->function) ||
        !clang_equalLocations(clang_getCursorLocation(argument), clang_getNullLocation()))
        return argument;
    CXCursor given = default_argument(in, call->function, parameter);
    return clang_Cursor_isNull(given) ? argument : given;
}

/* An object that is passed by value is built by the caller, and destroyed by it. */
static ValueId lower_argument(Lowering *in, CXCursor argument, CXType parameter)
{
    CXType type = cursor_type(argument);
    if (type_is_reference(parameter))
        return with_type(in, lower_address(in, argument), type);
    if (type.kind != CXType_Record)
        return lower_value(in, argument);
    ValueId copy = draft_new_local(in->draft);
    initialise(in, copy, type, argument);
    push_destruction(in, argument, copy, type, 0);
    return with_type(in, mark_code(in, copy, type), type);
}

static void lower_arguments(Lowering *in, Call *call)
{
    int count = clang_Cursor_getNumArguments(call->cursor);
    for (guint i = call->first_explicit; (int)i < count; i++) {
        guint index = i - call->first_explicit;
        CXCursor argument = written_argument(in, call, clang_Cursor_getArgument(call->cursor, i), index);
        CXType parameter = clang_getCanonicalType(clang_getArgType(call->type, index));
        if (parameter.kind == CXType_Invalid)
            parameter = cursor_type(argument);
        add_argument(call, lower_argument(in, argument, parameter), points_to_mutable(parameter));
    }
}

static DraftOp call_op(Lowering *in, const Call *call)
{
    DraftOp op = draft_call(in->draft, call->cursor, call->callee, call->arguments, call->count);
    op.op.written = call->written;
    return op;
}

bool copies_bytes(Lowering *in, CXCursor method)
{
    if (!clang_CXXMethod_isDefaulted(method) ||
        !(clang_CXXConstructor_isCopyConstructor(method) || clang_CXXConstructor_isMoveConstructor(method) ||
          clang_CXXMethod_isCopyAssignmentOperator(method) ||
          clang_CXXMethod_isMoveAssignmentOperator(method)))
        return false;
    const Class *class = class_of_member(in->entities, method);
    if (!class || class->is_closure)
        return class;
    bool runs_code =
        method.kind == CXCursor_Constructor ? class_has_own_copy(class) : class_has_own_assignment(class);
    /* A system class that defaults its assignment may leave the work to a part, as libstdc++'s unique_ptr
     * does. */
    runs_code |= method.kind != CXCursor_Constructor && in->function->is_system &&
                 clang_CXXMethod_isDefaulted(in->draft->definition);
    return !runs_code && !class_needs_destruction(class) && !class->is_polymorphic;
}

static Lowered lower_construction(Lowering *in, Call *call, ValueId into)
{
    CXType type = cursor_type(call->cursor);
    ValueId object = into ? into : draft_new_local(in->draft);
    add_argument(call, mark_code(in, object, type), true);
    lower_arguments(in, call);
    if (call->count == 2 && copies_bytes(in, call->function)) {
        draft_store(in->draft, call->cursor, object, call->arguments[1], OP_OBJECT);
        copy_implicitly(in, call->cursor, type, object, call->arguments[1],
                        clang_CXXConstructor_isMoveConstructor(call->function));
    } else {
        call->callee = function_value(in, call->function);
        DraftOp op = call_op(in, call);
        op.op.flags = into && into == in->base_under_construction ? OP_PART : 0;
        draft_emit(in->draft, op);
    }
    if (!into)
        push_destruction(in, call->cursor, object, type, 0);
    return (Lowered){object, true};
}

/* The child that is not an argument: the first, or in an operator call the second. */
static CXCursor callee_expression(Lowering *in, CXCursor call, bool *is_operator)
{
    Cursors operands = cursor_operands(call, in->arena);
    *is_operator = operands.count && clang_Cursor_getNumArguments(call) > 0 &&
                   cursor_is_same_expression(operands.at[0], clang_Cursor_getArgument(call, 0));
    guint index = *is_operator ? 1 : 0;
    return index < operands.count ? operands.at[index] : clang_getNullCursor();
}

static CXCursor named_function(Lowering *in, CXCursor callee)
{
    if (callee.kind != CXCursor_DeclRefExpr && callee.kind != CXCursor_MemberRefExpr)
        return clang_getNullCursor();
    CXCursor referenced = clang_getCursorReferenced(callee);
    if (cursor_is_function(referenced))
        return referenced;
    Cursors replacement = cursor_operands(callee, in->arena);
    if (callee.kind == CXCursor_DeclRefExpr && clang_Cursor_isNull(referenced) && replacement.count == 1)
        return named_function(in, cursor_strip(replacement.at[0], in->arena));
    return clang_getNullCursor();
}

static void lower_object(Lowering *in, Call *call, CXCursor callee, bool is_operator)
{
    if (is_operator) {
        call->first_explicit = 1;
        call->object = clang_Cursor_getArgument(call->cursor, 0);
    } else {
        Cursors operands = cursor_operands(callee, in->arena);
        call->object = operands.count ? operands.at[0] : clang_getNullCursor();
    }
    ValueId object = clang_Cursor_isNull(call->object) ? lower_this(in) : lower_value(in, call->object);
    if (cursor_type(call->object).kind == CXType_Pointer)
        note_dereference(in, call->cursor, object);
    if (cursor_has_this(call->function))
        add_argument(call, object, !clang_CXXMethod_isConst(call->function));
}

static void lower_pointer_callee(Lowering *in, Call *call, CXCursor callee)
{
    CXCursor stripped = cursor_strip(callee, in->arena);
    enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(stripped);
    if (stripped.kind == CXCursor_BinaryOperator &&
        (kind == CXBinaryOperator_PtrMemD || kind == CXBinaryOperator_PtrMemI)) {
        Cursors operands = cursor_operands(stripped, in->arena);
        add_argument(call, lower_value(in, operands.at[0]), true);
        callee = operands.at[1];
    }
    call->type = type_core(cursor_type(callee));
    call->callee = draft_as_code(in->draft, lower_value(in, callee));
}

/* The class that the object is written as, before its conversion to the base that declares the method. */
static Entity *static_type(Lowering *in, const Call *call)
{
    const Class *class =
        clang_Cursor_isNull(call->object)
            ? class_of_member(in->entities, in->function->cursor)
            : class_of(in->entities, type_core(cursor_type(cursor_strip(call->object, in->arena))));
    if (!class || !class->is_polymorphic)
        class = class_of_member(in->entities, call->function);
    return class ? class->entity : NULL;
}

static bool is_whole_object(Lowering *in, CXCursor expression)
{
    CXCursor stripped = cursor_strip(expression, in->arena);
    return (stripped.kind == CXCursor_DeclRefExpr || stripped.kind == CXCursor_MemberRefExpr) &&
           cursor_type(clang_getCursorReferenced(stripped)).kind == CXType_Record;
}

static CXType result_type(const Call *call)
{
    CXType result = clang_getCanonicalType(clang_getResultType(call->type));
    return result.kind == CXType_Invalid || result.kind == CXType_Auto ? cursor_type(call->cursor) : result;
}

static bool is_dispatched(Lowering *in, const Call *call)
{
    return clang_CXXMethod_isVirtual(call->function) &&
           (call->first_explicit || clang_Cursor_isDynamicCall(call->cursor)) &&
           !is_whole_object(in, call->object);
}

static Lowered emit_object_call(Lowering *in, const Call *call, DraftOp op, ValueId into)
{
    op.op.target = into ? into : draft_new_local(in->draft);
    op.op.flags |= OP_OBJECT;
    draft_emit(in->draft, op);
    if (!into)
        push_destruction(in, call->cursor, op.op.target, result_type(call), 0);
    return (Lowered){op.op.target, true};
}

static Lowered emit_call(Lowering *in, const Call *call, ValueId into, bool is_discarded)
{
    CXType result = result_type(call);
    DraftOp op = call_op(in, call);
    if (is_dispatched(in, call)) {
        op.entity = static_type(in, call);
        op.op.flags |= op.entity ? OP_VIRTUAL : 0;
    }
    op.op.flags |= type_holds_code(in->entities, result) ? OP_CODE : 0;
    if (result.kind == CXType_Record)
        return emit_object_call(in, call, op, into);
    if (result.kind != CXType_Void && !is_discarded)
        op.op.target = draft_new_local(in->draft);
    draft_emit(in->draft, op);
    return (Lowered){draft_load(in->draft, op.op.target), type_is_reference(result)};
}

/* Calls that mean no more than a value. A system class's `*` and `->` read the pointer that it stands for. */
static bool lower_transparent(Lowering *in, const Call *call, Lowered *out)
{
    const Entity *entity = DRAFT_VALUE(in->draft, call->callee)->entity;
    if (call->function.kind == CXCursor_ConversionFunction &&
        cursor_is_closure(clang_getCursorSemanticParent(call->function))) {
        *out = (Lowered){with_type(in, call->arguments[0], cursor_type(call->object)), false};
        return true;
    }
    if (call->count == 2 && copies_bytes(in, call->function)) {
        draft_store(in->draft, call->cursor, call->arguments[0], call->arguments[1], OP_OBJECT);
        *out = (Lowered){call->arguments[0], true};
        return true;
    }
    const char *name = take_string(clang_getCursorSpelling(call->function), in->arena);
    in->draft->synchronises |= g_str_has_prefix(name, "__sync_") && call->count;
    if (call->count == 2 && strcmp(name, "__builtin_expect") == 0) {
        *out = (Lowered){call->arguments[0], false};
        return true;
    }
    if (call->count != 1 || !entity || !entity->is_system)
        return false;
    if (cursor_has_this(call->function)) {
        *out = (Lowered){draft_load(in->draft, call->arguments[0]), strcmp(name, "operator*") == 0};
        return (out->is_address &&
                type_is_reference(clang_getCanonicalType(clang_getResultType(call->type)))) ||
               strcmp(name, "operator->") == 0;
    }
    *out = (Lowered){call->arguments[0], is_one_of(name, identities, G_N_ELEMENTS(identities))};
    return (out->is_address && cursor_is_standard(call->function)) ||
           is_one_of(name, address_takers, G_N_ELEMENTS(address_takers));
}

Lowered lower_call(Lowering *in, CXCursor cursor, ValueId into, bool is_discarded)
{
    Call call = {
        .cursor = cursor, .function = clang_getCursorReferenced(cursor), .object = clang_getNullCursor()};
    call.arguments = ARENA_NEW(in->arena, ValueId, MAX(clang_Cursor_getNumArguments(cursor), 0) + 1);
    call.type = cursor_type(call.function);
    if (call.function.kind == CXCursor_Constructor)
        return lower_construction(in, &call, into);
    bool is_operator;
    CXCursor callee = callee_expression(in, cursor, &is_operator);
    if (is_operator && (clang_Cursor_isNull(callee) || clang_Cursor_isNull(call.function)))
        return lower(in, clang_Cursor_getArgument(cursor, 0), into); /* a copy that the compiler elides */
    if (clang_Cursor_isNull(callee))
        return (Lowered){0};
    CXCursor stripped = cursor_strip(callee, in->arena);
    call.function = named_function(in, stripped);
    if (clang_Cursor_isNull(call.function)) {
        lower_pointer_callee(in, &call, callee);
    } else {
        call.type = cursor_type(call.function);
        if (stripped.kind == CXCursor_MemberRefExpr ||
            (is_operator && call.function.kind == CXCursor_CXXMethod))
            lower_object(in, &call, stripped, is_operator);
        call.callee = function_value(in, call.function);
    }
    lower_arguments(in, &call);
    Lowered transparent;
    if (!clang_Cursor_isNull(call.function) && lower_transparent(in, &call, &transparent))
        return transparent;
    return emit_call(in, &call, into, is_discarded);
}

static void add_given(Lowering *in, Call *call, guint parameter, CXCursor argument)
{
    CXType type = clang_getCanonicalType(clang_getArgType(call->type, parameter));
    add_argument(call, clang_Cursor_isNull(argument) ? 0 : lower_argument(in, argument, type),
                 points_to_mutable(type));
}

ValueId call_hidden(Lowering *in, CXCursor at, CXCursor function, ValueId first, Cursors given, guint8 flags)
{
    if (clang_Cursor_isNull(function))
        return 0;
    Call call = {.cursor = at, .function = function, .type = cursor_type(function)};
    guint count = (guint)MAX(clang_Cursor_getNumArguments(function), 0);
    guint taken = cursor_has_this(function) ? 0 : 1;
    call.callee = function_value(in, function);
    call.arguments = ARENA_NEW(in->arena, ValueId, count + 1);
    add_argument(&call, first, !clang_CXXMethod_isConst(function));
    for (guint i = taken; i < count; i++)
        add_given(in, &call, i,
                  i - taken < given.count ? given.at[i - taken] : default_argument(in, function, i));
    DraftOp op = call_op(in, &call);
    const Class *class = clang_CXXMethod_isVirtual(function) ? class_of_member(in->entities, function) : NULL;
    op.entity = class ? class->entity : NULL;
    op.op.flags = OP_IMPLICIT | flags | (class ? OP_VIRTUAL : 0);
    CXType result = clang_getCanonicalType(clang_getResultType(call.type));
    op.op.flags |= type_holds_code(in->entities, result) ? OP_CODE : 0;
    if (result.kind == CXType_Record)
        return emit_object_call(in, &call, op, 0).id;
    op.op.target = result.kind == CXType_Void ? 0 : draft_new_local(in->draft);
    draft_emit(in->draft, op);
    return draft_load(in->draft, op.op.target);
}

/* The one function that the name can mean, or a null cursor. */
static CXCursor only_candidate(CXCursor callee)
{
    if (callee.kind != CXCursor_DeclRefExpr)
        return clang_getNullCursor();
    CXCursor named = clang_getCursorReferenced(callee);
    if (named.kind == CXCursor_OverloadedDeclRef && clang_getNumOverloadedDecls(named) == 1)
        named = clang_getOverloadedDecl(named, 0);
    if (named.kind == CXCursor_UsingDeclaration || named.kind == CXCursor_UnexposedDecl)
        named = clang_getCursorDefinition(named);
    return named.kind == CXCursor_FunctionDecl ? named : clang_getNullCursor();
}

/* Of a call that did not compile, clang keeps the name and the arguments that did. */
Lowered lower_broken_call(Lowering *in, CXCursor expression, Cursors operands)
{
    CXCursor function = only_candidate(cursor_strip(operands.at[0], in->arena));
    Call call = {.cursor = expression, .function = function, .type = cursor_type(function)};
    bool is_whole = clang_Cursor_getNumArguments(function) + 1 == (int)operands.count;
    call.arguments = ARENA_NEW(in->arena, ValueId, operands.count);
    for (guint i = clang_Cursor_isNull(function) ? 0 : 1; i < operands.count; i++) {
        if (is_whole)
            add_given(in, &call, i - 1, operands.at[i]);
        else
            lower(in, operands.at[i], 0);
    }
    if (!clang_Cursor_isNull(function)) {
        call.callee = function_value(in, function);
        draft_emit(in->draft, call_op(in, &call));
    }
    return (Lowered){0};
}

/* The compiler keeps an atomic's operands as pointer, order, first value, failure order, second value. */
Lowered lower_atomic(Lowering *in, CXCursor expression, const char *name, Cursors operands)
{
    static const guint as_written[] = {0, 2, 4};
    ValueId *values = ARENA_NEW(in->arena, ValueId, operands.count);
    for (guint i = 0; i < operands.count; i++)
        values[i] = lower_value(in, operands.at[i]);
    ValueId arguments[G_N_ELEMENTS(as_written)];
    Call call = {.cursor = expression, .function = clang_getNullCursor(), .arguments = arguments};
    for (gsize i = 0; i < G_N_ELEMENTS(as_written) && as_written[i] < operands.count; i++)
        add_argument(&call, values[as_written[i]], i == 0 || (i == 1 && operands.count > 4));
    call.callee = builtin_value(in, name);
    in->draft->synchronises |= !strstr(name, "_load");
    return emit_call(in, &call, 0, false);
}
