/* Variables: locals, statics, and what lambdas capture.
 *
 * A closure holds the address of each variable that it captures, even by copy. */
#include "analyzer/extract/attributes.h"
#include "analyzer/extract/lower/lower.h"

typedef struct {
    CXCursor declaration; /* first, so that a Local is its own key */
    guint32 index;
    bool holds_address; /* a reference, or a parameter of class type */
} Local;

typedef struct {
    Lowering *in;
    ValueId closure;
    CXSourceLocation start;
    GHashTable *seen;
} Capturing;

static const Local *add_local(Lowering *in, CXCursor declaration, guint32 index, bool holds_address)
{
    Local *local = ARENA_NEW(in->arena, Local, 1);
    *local = (Local){declaration, index, holds_address};
    g_hash_table_add(in->locals, local);
    return local;
}

static const Local *new_local(Lowering *in, CXCursor declaration, bool holds_address)
{
    return add_local(in, declaration, in->draft->local_count++, holds_address);
}

void declare_parameter(Lowering *in, CXCursor parameter, guint32 index)
{
    CXType type = cursor_type(parameter);
    add_local(in, parameter, index, type_is_reference(type) || type.kind == CXType_Record);
}

static bool is_static(CXCursor declaration)
{
    return (declaration.kind == CXCursor_VarDecl && clang_Cursor_hasVarDeclGlobalStorage(declaration) == 1) ||
           cursor_is_variable_instance(declaration);
}

static ValueId static_cell(Lowering *in, CXCursor declaration)
{
    return draft_symbol(in->draft, VALUE_GLOBAL, 0, entity_of(in->entities, SYMBOL_VARIABLE, declaration));
}

/* In C++, a plain struct with no initialiser has a call of its trivial constructor for one. */
static bool leaves_zero(CXCursor initialiser)
{
    if (initialiser.kind != CXCursor_CallExpr)
        return clang_Cursor_isNull(initialiser);
    return clang_Cursor_getNumArguments(initialiser) == 0 &&
           clang_getCursorReferenced(initialiser).kind == CXCursor_Constructor &&
           clang_isPODType(type_element(cursor_type(initialiser)));
}

/* Whether some code has to run to build it. Only the unit that defines it knows. */
static bool may_be_built_late(Lowering *in, CXCursor declaration)
{
    CXCursor definition = clang_getCursorDefinition(declaration);
    return clang_Cursor_isNull(definition) ||
           (!leaves_zero(clang_Cursor_getVarDeclInitializer(definition)) &&
            cursor_descendants(definition, CXCursor_CallExpr, in->arena).count);
}

/* Each thread builds a thread_local when it first uses it. */
static void build_on_first_use(Lowering *in, Entity *variable, CXCursor use)
{
    Draft *draft = in->draft;
    ValueId guard = draft_symbol(draft, VALUE_GLOBAL, 0, entity_of_guard(in->entities, variable));
    guint32 first_time = draft_new_block(draft);
    guint32 after = draft_new_block(draft);
    draft_branch(draft, clang_getNullCursor(), draft_load(draft, guard), after, first_time);
    draft_enter(draft, first_time);
    draft_store(draft, use, guard, draft_constant(draft, 1), 0);
    DraftOp call =
        draft_call(draft, use, draft_symbol(draft, VALUE_FUNCTION, 0, variable->initialiser), NULL, 0);
    call.op.flags = OP_IMPLICIT;
    draft_emit(draft, call);
    draft_fall_into(draft, after);
}

static ValueId static_address(Lowering *in, CXCursor declaration, CXCursor use)
{
    CXType type = cursor_type(declaration);
    ValueId cell = static_cell(in, declaration);
    Entity *variable = DRAFT_VALUE(in->draft, cell)->entity;
    if (variable->initialiser && variable->initialiser != in->function &&
        clang_getCursorTLSKind(declaration) == CXTLS_Dynamic && may_be_built_late(in, declaration))
        build_on_first_use(in, variable, use);
    const Class *class = class_of(in->entities, type);
    if (class && class_needs_destruction(class) && !variable->is_system)
        draft_emit(in->draft, (DraftOp){.op = {.kind = OP_USE, .value = cell}, .at = use});
    return type_is_reference(type) ? draft_load(in->draft, cell) : cell;
}

ValueId variable_address(Lowering *in, CXCursor declaration, CXCursor use)
{
    if (is_static(declaration))
        return static_address(in, declaration, use);
    const Local *local = g_hash_table_lookup(in->locals, &declaration);
    if (!local && in->is_lambda) {
        ValueId closure = draft_load(in->draft, draft_local(in->draft, 0));
        Entity *field = entity_of_capture(in->entities, declaration);
        return draft_load(in->draft, draft_symbol(in->draft, VALUE_FIELD, closure, field));
    }
    if (!local)
        local = new_local(in, declaration, true);
    ValueId cell = draft_local(in->draft, local->index);
    return local->holds_address ? draft_load(in->draft, cell) : cell;
}

static CXCursor initialiser_of(Lowering *in, CXCursor declaration)
{
    CXCursor initialiser = clang_Cursor_getVarDeclInitializer(declaration);
    if (declaration.kind == CXCursor_VarDecl || !clang_Cursor_isNull(initialiser))
        return initialiser;
    Cursors operands = cursor_operands(declaration, in->arena);
    return operands.count ? operands.at[operands.count - 1] : clang_getNullCursor();
}

/* A reference keeps the temporary that it is bound to alive; other temporaries end with the initialiser. */
static void initialise_reference(Lowering *in, CXCursor declaration, ValueId cell, CXCursor initialiser)
{
    guint32 scope = in->draft->scope;
    CXType type = cursor_type(cursor_strip(initialiser, in->arena));
    ValueId kept = type.kind == CXType_Record ? draft_new_local(in->draft) : 0;
    ValueId object =
        kept ? mark_code(in, lower(in, initialiser, kept).id, type) : lower_address(in, initialiser);
    draft_store(in->draft, declaration, cell, object, 0);
    draft_close(in->draft, scope, initialiser);
    const Value *bound = &DRAFT_VALUE(in->draft, object)->value;
    if (kept && bound->kind == VALUE_LOCAL && bound->number == DRAFT_VALUE(in->draft, kept)->value.number)
        push_destruction(in, declaration, kept, type, 0);
}

/* Whether it is the `get<N>` that gives a part of an object of this class. */
static bool gives_part(Lowering *in, CXCursor function, CXType type, guint index)
{
    CXType owner = function.kind == CXCursor_CXXMethod
                       ? cursor_type(clang_getCursorSemanticParent(function))
                       : type_core(clang_getCanonicalType(clang_getArgType(cursor_type(function), 0)));
    if (!type_same(owner, type))
        return false;
    /* Only the USR has a method's template arguments: "get<#Vl1>" is get<1UL>. */
    g_autofree char *pattern = g_strdup_printf("*@F@get<#V?%u>*", index);
    return g_pattern_match_simple(pattern, take_string(clang_getCursorUSR(function), in->arena));
}

/* A class that acts as a tuple has no field for the name. */
static void get_part(Lowering *in, CXCursor name, CXType type, ValueId object, guint index)
{
    const Class *class = type.kind == CXType_Record ? class_of(in->entities, type) : NULL;
    if (!class || class->entity->is_system)
        return;
    for (guint i = 0; i < in->entities->hidden_callees->len; i++) {
        CXCursor function = g_array_index(in->entities->hidden_callees, CXCursor, i);
        if (gives_part(in, function, type, index)) {
            call_hidden(in, name, function, object, (Cursors){0}, 0);
            return;
        }
    }
    if (class->bases.count ||
        (index < class->fields.count && clang_getCXXAccessSpecifier(class->fields.at[index]) == CX_CXXPublic))
        return;
    in->entities->missed_declaration = true;
    note_unseen(in, name, UNSEEN_HIDDEN_CALL);
}

/* Each name of a structured binding is some part of the object; only what holds code is worth following. */
void bind_names(Lowering *in, CXCursor declaration, ValueId object)
{
    if (declaration.kind != CXCursor_UnexposedDecl)
        return;
    Cursors children = cursor_children(declaration, in->arena);
    for (guint i = 0; i < children.count; i++) {
        if (children.at[i].kind != CXCursor_UnexposedDecl)
            continue;
        ValueId cell = draft_local(in->draft, new_local(in, children.at[i], true)->index);
        get_part(in, children.at[i], type_referent(cursor_type(declaration)), object, i);
        ValueId part = draft_element(in->draft, object, draft_constant(in->draft, i));
        draft_store(in->draft, children.at[i], cell, mark_code(in, part, cursor_type(children.at[i])), 0);
    }
}

static ValueId define_local(Lowering *in, CXCursor declaration)
{
    CXType type = cursor_type(declaration);
    ValueId cell = draft_local(in->draft, new_local(in, declaration, type_is_reference(type))->index);
    CXCursor initialiser = initialiser_of(in, declaration);
    if (clang_Cursor_isNull(initialiser))
        return cell;
    if (type_is_reference(type)) {
        initialise_reference(in, declaration, cell, initialiser);
    } else {
        guint32 scope = in->draft->scope;
        initialise(in, cell, type, initialiser);
        draft_close(in->draft, scope, initialiser);
    }
    bind_names(in, declaration, type_is_reference(type) ? draft_load(in->draft, cell) : cell);
    return cell;
}

/* libclang also folds `(f(), 0)` and `f() && 0`. */
static bool is_constant(Lowering *in, CXCursor initialiser, gint64 *number)
{
    CXCursor stripped = cursor_strip(initialiser, in->arena);
    enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(stripped);
    Cursors operands =
        kind == CXBinaryOperator_Comma || kind == CXBinaryOperator_LAnd || kind == CXBinaryOperator_LOr
            ? cursor_operands(stripped, in->arena)
            : (Cursors){0};
    return (!operands.count || is_constant(in, operands.at[0], number)) &&
           cursor_constant(initialiser, number);
}

static void initialise_static(Lowering *in, CXCursor declaration, ValueId cell)
{
    CXCursor initialiser = clang_Cursor_getVarDeclInitializer(declaration);
    gint64 number;
    if (leaves_zero(initialiser))
        return;
    if (!type_is_reference(cursor_type(declaration)) && is_constant(in, initialiser, &number)) {
        presets_note(in, cell, draft_constant(in->draft, number), initialiser, false);
        return;
    }
    guint32 scope = in->draft->scope;
    bool in_static = in->in_static;
    in->in_static = true;
    initialise(in, cell, cursor_type(declaration), initialiser);
    in->in_static = in_static;
    draft_close(in->draft, scope, initialiser);
}

void lower_static(Lowering *in, CXCursor declaration)
{
    CXType type = cursor_type(declaration);
    ValueId cell = static_cell(in, declaration);
    guint32 first_op = in->draft->ops->len;
    presets_abandon(in); /* of a static in whose initialiser this one stands */
    presets_begin(in, declaration);
    initialise_static(in, declaration, cell);
    presets_end(in, DRAFT_VALUE(in->draft, cell)->entity, first_op);
    const Class *class = class_of(in->entities, type);
    if (class && class_needs_destruction(class) && !clang_Cursor_isNull(class->destructor)) {
        ValueId destructor = function_value(in, class->destructor);
        ValueId object = type_is_array(type) ? draft_element(in->draft, cell, 0) : cell;
        draft_emit(in->draft, (DraftOp){.op = {.kind = OP_AT_EXIT, .value = destructor, .target = object},
                                        .at = declaration});
    }
}

static void lower_local_static(Lowering *in, CXCursor declaration)
{
    if (clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(declaration))) {
        lower_static(in, declaration);
        return;
    }
    guint32 first_time = draft_new_block(in->draft);
    guint32 after = draft_new_block(in->draft);
    draft_branch(in->draft, clang_getNullCursor(), 0, first_time, after);
    draft_enter(in->draft, first_time);
    lower_static(in, declaration);
    draft_fall_into(in->draft, after);
}

void lower_array_sizes(Lowering *in, CXCursor declaration)
{
    if (!type_has_variable_size(clang_getCursorType(declaration)) &&
        !type_has_variable_size(cursor_type(declaration)))
        return;
    Cursors sizes = cursor_operands(declaration, in->arena);
    for (guint i = 0; i < sizes.count; i++)
        if (type_width(cursor_type(sizes.at[i])) && cursor_type(sizes.at[i]).kind != CXType_Pointer)
            lower_discarded(in, sizes.at[i]);
}

void lower_variable(Lowering *in, CXCursor declaration)
{
    lower_array_sizes(in, declaration);
    if (is_static(declaration)) {
        if (clang_Cursor_hasVarDeclExternalStorage(declaration) != 1)
            lower_local_static(in, declaration);
        return;
    }
    ValueId cell = define_local(in, declaration);
    push_destruction(in, declaration, cell, cursor_type(declaration), 0);
    Entity *cleanup = variable_cleanup(in->entities, declaration);
    if (cleanup) {
        DraftOp op = draft_call(in->draft, declaration, function_value(in, cleanup->cursor), &cell, 1);
        op.op.flags = OP_IMPLICIT;
        draft_push(in->draft, op);
    }
}

ValueId define_as_element(Lowering *in, CXCursor declaration, ValueId element)
{
    CXType type = cursor_type(declaration);
    ValueId cell = draft_local(in->draft, new_local(in, declaration, type_is_reference(type))->index);
    bool by_address = type_is_reference(type) || type_is_object(type);
    ValueId value = mark_code(in, by_address ? element : draft_load(in->draft, element), type);
    draft_store(in->draft, declaration, cell, value, type_is_object(type) ? OP_OBJECT : 0);
    return cell;
}

static void capture(Capturing *capturing, CXCursor variable, CXCursor use)
{
    Lowering *in = capturing->in;
    Entity *field = entity_of_capture(in->entities, variable);
    if (!g_hash_table_add(capturing->seen, field))
        return;
    ValueId address = mark_code(in, variable_address(in, variable, use), cursor_type(variable));
    draft_store(in->draft, use, draft_symbol(in->draft, VALUE_FIELD, capturing->closure, field), address, 0);
}

static enum CXChildVisitResult capture_used(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    Capturing *capturing = data;
    if (cursor.kind != CXCursor_DeclRefExpr)
        return CXChildVisit_Recurse;
    CXCursor variable = clang_getCursorReferenced(cursor);
    bool is_outer =
        g_hash_table_contains(capturing->in->locals, &variable) ||
        (capturing->in->is_lambda &&
         (variable.kind == CXCursor_VarDecl || variable.kind == CXCursor_ParmDecl) && !is_static(variable) &&
         clang_isBeforeInTranslationUnit(clang_getCursorLocation(variable), capturing->start));
    if (is_outer)
        capture(capturing, variable, cursor);
    return CXChildVisit_Continue;
}

/* Gives the cell of the variable that a capture such as `a = b` defines at this place, or 0. */
static ValueId defined_at(Lowering *in, Cursors children, CXSourceLocation location)
{
    for (guint i = 0; i < children.count; i++) {
        CXCursor variable = clang_getCursorReferenced(children.at[i]);
        if (children.at[i].kind == CXCursor_VariableRef &&
            clang_equalLocations(clang_getCursorLocation(variable), location))
            return variable_address(in, variable, children.at[i]);
    }
    return 0;
}

/* Takes from the list the first name of an object of this type, and gives that object, or 0. */
static ValueId take_source(Lowering *in, Cursors children, CXType type)
{
    for (guint i = 0; i < children.count; i++) {
        CXCursor name = cursor_strip(children.at[i], in->arena);
        if ((name.kind == CXCursor_DeclRefExpr || name.kind == CXCursor_UnaryOperator) &&
            type_same(cursor_type(name), type)) {
            children.at[i] = clang_getNullCursor();
            return lower_address(in, name);
        }
    }
    return 0;
}

static void define_captures(Lowering *in, Cursors children)
{
    for (guint i = 0; i < children.count; i++) {
        if (children.at[i].kind != CXCursor_VariableRef)
            continue;
        CXCursor variable = clang_getCursorReferenced(children.at[i]);
        if (clang_equalLocations(clang_getCursorLocation(variable), clang_getCursorLocation(children.at[i])))
            define_local(in, variable);
    }
}

/* libclang shows what a capture by copy is made from, but not the constructor. */
static void copy_captures(Lowering *in, CXCursor expression, const Class *class, ValueId closure,
                          Cursors children)
{
    for (guint i = 0; i < class->fields.count; i++) {
        CXCursor field = class->fields.at[i];
        CXType type = cursor_type(field);
        const Class *captured = class_of(in->entities, type);
        if (!captured || (!class_has_own_copy(captured) && !class_needs_destruction(captured)))
            continue;
        ValueId copy = field_address(in, closure, field);
        ValueId defined = defined_at(in, children, clang_getCursorLocation(field));
        if (!defined)
            copy_implicitly(in, expression, type, copy, take_source(in, children, type), false);
        else if (!captured->entity->is_system)
            draft_store(in->draft, expression, copy, defined, OP_OBJECT);
    }
}

Lowered lower_lambda(Lowering *in, CXCursor expression, ValueId into)
{
    const Class *class = class_of(in->entities, cursor_type(expression));
    for (guint i = 0; class && i < class->methods.count; i++)
        if (cursor_is_named(class->methods.at[i], "operator()"))
            entity_of(in->entities, SYMBOL_FUNCTION, class->methods.at[i]);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Capturing capturing = {in, into ? into : draft_new_local(in->draft), clang_getCursorLocation(expression),
                           seen};
    Cursors children = cursor_children(expression, in->arena);
    define_captures(in, children);
    if (children.count)
        clang_visitChildren(children.at[children.count - 1], capture_used, &capturing);
    if (class)
        copy_captures(in, expression, class, capturing.closure, children);
    if (!into)
        push_destruction(in, expression, capturing.closure, cursor_type(expression), 0);
    if (in->has_this) {
        Entity *field = entity_named(in->entities, SYMBOL_FIELD, "this");
        draft_store(in->draft, expression, draft_symbol(in->draft, VALUE_FIELD, capturing.closure, field),
                    lower_this(in), 0);
    }
    return (Lowered){capturing.closure, true};
}
