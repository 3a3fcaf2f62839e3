/* Whether a static is built by code at load time, or by the compiler. libclang only tells for numbers, so the
 * rest goes by what the initialiser calls and reads. What is in doubt counts as constant. */
#include "analyzer/extract/attributes.h"
#include "analyzer/extract/lower/lower.h"

static bool needs_run_time(Lowering *in, CXCursor function);

static bool calls_at_run_time(Lowering *in, CXCursor code)
{
    if (code.kind == CXCursor_CXXNewExpr)
        return true;
    if (code.kind == CXCursor_UnaryExpr || code.kind == CXCursor_LambdaExpr)
        return false;
    CXCursor callee = code.kind == CXCursor_CallExpr ? clang_getCursorReferenced(code) : code;
    if (code.kind == CXCursor_CallExpr && cursor_is_function(callee) && needs_run_time(in, callee))
        return true;
    Cursors children = cursor_children(code, in->arena);
    for (guint i = 0; i < children.count; i++)
        if (calls_at_run_time(in, children.at[i]))
            return true;
    return false;
}

static bool default_needs_run_time(Lowering *in, const Class *class);

static bool parts_need_run_time(Lowering *in, const Class *class)
{
    for (guint i = 0; i < class->bases.count; i++)
        if (default_needs_run_time(in, class_of(in->entities, cursor_type(class->bases.at[i]))))
            return true;
    for (guint i = 0; i < class->fields.count && !class->is_union; i++) {
        CXCursor given = default_initialiser(in, class->fields.at[i]);
        if (clang_Cursor_isNull(given)
                ? default_needs_run_time(in, class_of(in->entities, cursor_type(class->fields.at[i])))
                : calls_at_run_time(in, given))
            return true;
    }
    return false;
}

static bool default_needs_run_time(Lowering *in, const Class *class)
{
    if (class && clang_Cursor_isNull(class->default_constructor))
        return !class->has_constructors && !class->entity->is_system && parts_need_run_time(in, class);
    return class && needs_run_time(in, class->default_constructor);
}

/* What the compiler writes is constexpr if it can be, and so is a lambda. */
static bool judge(Lowering *in, CXCursor function)
{
    const Class *class = class_of_member(in->entities, function);
    if (class && class->is_closure)
        return cursor_is_named(function, "operator()") &&
               calls_at_run_time(in, clang_getCursorDefinition(function));
    if (class && clang_CXXMethod_isDefaulted(function) && clang_Cursor_isFunctionInlined(function))
        return clang_CXXConstructor_isDefaultConstructor(function) && parts_need_run_time(in, class);
    return !declaration_is_constexpr(function, in->arena) &&
           !g_str_has_prefix(take_string(clang_getCursorSpelling(function), in->arena), "__builtin_");
}

static bool needs_run_time(Lowering *in, CXCursor function)
{
    gpointer known;
    if (g_hash_table_lookup_extended(in->judged, &function, NULL, &known))
        return known;
    CXCursor *key = arena_copy(in->arena, &function, sizeof function);
    g_hash_table_insert(in->judged, key, NULL); /* it may call itself */
    bool needs = judge(in, function);
    g_hash_table_insert(in->judged, key, needs ? key : NULL);
    return needs;
}

/* A container's constructors may be constexpr, but what they allocate cannot outlast the compiler. */
static bool allocates(Lowering *in, const Class *class)
{
    if (!class || !class_needs_destruction(class))
        return false;
    if (class->entity->is_system && !clang_Cursor_isNull(class->destructor) &&
        !clang_CXXMethod_isDefaulted(class->destructor) &&
        declaration_is_constexpr(class->destructor, in->arena))
        return true;
    for (guint i = 0; i < class->fields.count && !class->has_constructors; i++)
        if (allocates(in, class_of(in->entities, cursor_type(class->fields.at[i]))))
            return true;
    return false;
}

/* The draft has neither the constructors of system classes that a braced list calls, nor those of a pair's
 * parts. */
static bool fills_container(Lowering *in, const Class *class, CXCursor initialiser)
{
    CXCursor stripped = cursor_strip(initialiser, in->arena);
    if (!class || !class_needs_destruction(class))
        return false;
    if (stripped.kind != CXCursor_InitListExpr)
        return clang_Cursor_getNumArguments(stripped) > 0 && class->entity->is_system &&
               (allocates(in, class) || parts_need_run_time(in, class));
    return default_needs_run_time(in, class) ||
           (cursor_operands(stripped, in->arena).count && allocates(in, class));
}

const Entity *static_at(Lowering *in, ValueId address)
{
    const DraftValue *at = DRAFT_VALUE(in->draft, address);
    while (at->value.kind == VALUE_FIELD || at->value.kind == VALUE_ELEMENT)
        at = DRAFT_VALUE(in->draft, at->value.left);
    return at->value.kind == VALUE_GLOBAL ? at->entity : NULL;
}

/* Whether the compiler cannot know what is at the address. */
static bool is_variable(Lowering *in, ValueId address)
{
    const Entity *variable = static_at(in, address);
    if (!variable || variable == in->function->variable || clang_Cursor_isNull(variable->cursor))
        return false;
    CXType type = cursor_type(variable->cursor);
    CXCursor definition = clang_getCursorDefinition(variable->cursor);
    return !(clang_isConstQualifiedType(type) || type_is_reference(type)) ||
           (clang_Cursor_isNull(definition) &&
            clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(variable->cursor)));
}

static bool op_needs_run_time(Lowering *in, const Op *op)
{
    const DraftValue *value = DRAFT_VALUE(in->draft, op->value);
    if (op->kind == OP_STORE)
        return (op->flags & OP_NEW) || ((op->flags & OP_OBJECT) && is_variable(in, op->value));
    if (op->kind != OP_CALL)
        return false;
    if (value->value.kind != VALUE_FUNCTION)
        return true;
    return !clang_Cursor_isNull(value->entity->cursor) && needs_run_time(in, value->entity->cursor);
}

static bool draft_needs_run_time(Lowering *in)
{
    for (guint i = 1; i < in->draft->values->len; i++) {
        const Value *value = &DRAFT_VALUE(in->draft, i)->value;
        if (value->kind == VALUE_LOAD && is_variable(in, value->left))
            return true;
    }
    for (guint i = 1; i < in->draft->ops->len; i++)
        if (op_needs_run_time(in, &DRAFT_OP(in->draft, i)->op))
            return true;
    return false;
}

/* An address that is cast to a number cannot be folded, but the linker knows it. */
static bool reads_or_calls(const Draft *draft)
{
    for (guint i = 1; i < draft->values->len; i++)
        if (DRAFT_VALUE(draft, i)->value.kind == VALUE_LOAD)
            return true;
    for (guint i = 1; i < draft->ops->len; i++)
        if (DRAFT_OP(draft, i)->op.kind == OP_CALL)
            return true;
    return false;
}

static bool can_be_folded(CXCursor expression)
{
    CXEvalResult result = clang_Cursor_Evaluate(expression);
    if (result)
        clang_EvalResult_dispose(result);
    return result;
}

static bool is_dynamic(Lowering *in, CXCursor definition)
{
    CXType type = cursor_type(definition);
    CXCursor initialiser = clang_Cursor_getVarDeclInitializer(definition);
    if (clang_Cursor_isNull(initialiser) || in->function->variable->start.flag == SYMBOL_PRESET ||
        variable_is_constinit(in->entities, definition))
        return false;
    bool is_number = (type.kind >= CXType_Bool && type.kind <= CXType_LongDouble) || type.kind == CXType_Enum;
    if (is_number && initialiser.kind != CXCursor_InitListExpr)
        return !can_be_folded(initialiser) && reads_or_calls(in->draft);
    return draft_needs_run_time(in) || fills_container(in, class_of(in->entities, type), initialiser);
}

/* An explicit specialisation has a definition of its own. */
static bool is_instantiated(Lowering *in, CXCursor definition)
{
    if (cursor_is_variable_instance(definition))
        return !variable_is_specialised(in->entities, definition);
    CXCursor pattern = clang_getCursorDefinition(clang_getSpecializedCursorTemplate(definition));
    return !clang_Cursor_isNull(pattern) &&
           clang_equalLocations(clang_getCursorLocation(pattern), clang_getCursorLocation(definition));
}

guint32 initialiser_flags(Lowering *in, CXCursor definition)
{
    if (variable_is_constexpr(definition, in->arena))
        return BODY_CONSTANT;
    return (is_dynamic(in, definition) ? BODY_DYNAMIC : 0) |
           (is_instantiated(in, definition) ? BODY_UNORDERED : 0);
}
