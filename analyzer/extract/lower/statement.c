/* Statements, as blocks and branches. */
#include "analyzer/extract/lower/lower.h"

#include <string.h>

typedef struct {
    guint32 block, scope;
    bool is_address_taken;
    const char *name;
} Label;

typedef struct {
    gint64 low, high;
    guint32 block;
} Case;

struct Switch {
    GArray *cases; /* Case */
    guint32 otherwise;
};

static bool is_variable(CXCursor cursor)
{
    return cursor.kind == CXCursor_VarDecl || cursor.kind == CXCursor_UnexposedDecl;
}

static void lower_children(Lowering *in, CXCursor statement)
{
    Cursors children = cursor_children(statement, in->arena);
    for (guint i = 0; i < children.count; i++)
        lower_statement(in, children.at[i]);
}

static void lower_scoped(Lowering *in, CXCursor statement)
{
    guint32 scope = in->draft->scope;
    lower_statement(in, statement);
    draft_close(in->draft, scope, statement);
}

/* Removes a condition's variable from the list, and returns it or a null cursor. */
static CXCursor take_variable(Cursors *children)
{
    for (guint i = 0; i < children->count; i++) {
        CXCursor variable = children->at[i];
        if (!is_variable(variable))
            continue;
        for (children->count--; i < children->count; i++)
            children->at[i] = children->at[i + 1];
        return variable;
    }
    return clang_getNullCursor();
}

static const char *text_of(Lowering *in, CXCursor statement)
{
    return entities_text_spelled(in->entities, clang_getCursorLocation(statement), NULL);
}

static bool has_init(Lowering *in, CXCursor statement, Cursors children)
{
    guint filled;
    if (children.count != 3)
        return children.count > 3;
    return !clang_isExpression(children.at[0].kind) ||
           (clang_isExpression(children.at[1].kind) &&
            statement_header_parts(text_of(in, statement), &filled) == 2);
}

/* Only the arm for run time counts: the else, or the first after `if !consteval`. */
static void lower_if_consteval(Lowering *in, CXCursor statement, Cursors arms)
{
    const char *text = text_of(in, statement);
    text += g_str_has_prefix(text, "if") ? 2 : 0;
    while (g_ascii_isspace(*text))
        text++;
    guint arm = *text == '!' || *text == 'n' ? 0 : 1;
    if (arm < arms.count)
        lower_scoped(in, arms.at[arm]);
}

static void lower_if(Lowering *in, CXCursor statement)
{
    Cursors children = cursor_children(statement, in->arena);
    CXCursor variable = take_variable(&children);
    guint first = has_init(in, statement, children) ? 1 : 0;
    if (first)
        lower_statement(in, children.at[0]);
    lower_statement(in, variable);
    if (children.count < first + 2 || !clang_isExpression(children.at[first].kind)) {
        lower_if_consteval(in, statement, children);
        return;
    }
    guint32 arms[] = {draft_new_block(in->draft), draft_new_block(in->draft)};
    guint32 after = draft_new_block(in->draft);
    lower_test(in, macro_of(in, statement), children.at[first], arms[0], arms[1]);
    for (guint i = 0; i < 2; i++) {
        draft_enter(in->draft, arms[i]);
        if (first + 1 + i < children.count)
            lower_scoped(in, children.at[first + 1 + i]);
        draft_jump(in->draft, after);
    }
    draft_enter(in->draft, after);
}

typedef struct {
    CXCursor variable, condition, step, body; /* any but the body may be null */
    const char *macro;                        /* that wrote a while loop, or NULL */
    bool tests_last;
    const Range *range; /* of a range-based loop, which may end at any test; else NULL */
} Loop;

static void lower_loop_test(Lowering *in, const Loop *loop, guint32 body, guint32 done)
{
    bool in_loop_test = in->draft->in_loop_test;
    in->draft->in_loop_test = true;
    lower_statement(in, loop->variable);
    if (loop->range) {
        range_compare(in, loop->range);
        draft_branch(in->draft, clang_getNullCursor(), 0, body, done);
    } else if (!clang_Cursor_isNull(loop->condition)) {
        lower_test(in, loop->macro, loop->condition, body, done);
    } else {
        draft_jump(in->draft, body);
    }
    in->draft->in_loop_test = in_loop_test;
}

static void lower_loop(Lowering *in, const Loop *loop)
{
    Draft *draft = in->draft;
    Exit outer[] = {in->on_break, in->on_continue};
    guint32 test = draft_new_block(draft);
    guint32 body = draft_new_block(draft);
    guint32 done = draft_new_block(draft);
    in->on_break = (Exit){draft_new_block(draft), draft->scope};
    in->on_continue = (Exit){draft_new_block(draft), draft->scope};
    draft_jump(draft, loop->tests_last ? body : test);
    draft_enter(draft, test);
    lower_loop_test(in, loop, body, done);
    draft_enter(draft, done);
    draft_leave(draft, in->on_break.scope, loop->body);
    draft_jump(draft, in->on_break.block);
    draft_enter(draft, body);
    if (loop->range)
        range_take(in, loop->range);
    lower_statement(in, loop->body);
    draft_close(draft, in->on_break.scope, loop->body);
    draft_fall_into(draft, in->on_continue.block);
    lower_statement(in, loop->step);
    if (loop->range)
        range_advance(in, loop->range);
    draft_jump(draft, test);
    draft_enter(draft, in->on_break.block);
    in->on_break = outer[0];
    in->on_continue = outer[1];
}

static Loop loop_of(CXCursor body)
{
    CXCursor none = clang_getNullCursor();
    return (Loop){.variable = none, .condition = none, .step = none, .body = body};
}

static void lower_while(Lowering *in, CXCursor statement, bool tests_last)
{
    Cursors children = cursor_children(statement, in->arena);
    CXCursor variable = take_variable(&children);
    if (children.count != 2)
        return;
    Loop loop = loop_of(children.at[!tests_last]);
    loop.condition = children.at[tests_last];
    loop.variable = variable;
    loop.tests_last = tests_last;
    loop.macro = tests_last ? NULL : macro_of(in, statement);
    lower_loop(in, &loop);
}

/* Missing parts leave no trace among the children, so the text says which are there. */
static guint for_parts(Lowering *in, CXCursor statement, Cursors children)
{
    guint count = children.count - 1;
    guint filled = 0;
    if (count == 0 || count == 3)
        return count ? 7 : 0;
    if (statement_header_parts(text_of(in, statement), &filled) == 3 &&
        (guint)__builtin_popcount(filled) == count)
        return filled;
    if (children.at[0].kind == CXCursor_DeclStmt)
        return count == 1 ? 1 : 3;
    return count == 1 ? 2 : 6;
}

static void lower_for(Lowering *in, CXCursor statement)
{
    Cursors children = cursor_children(statement, in->arena);
    CXCursor variable = take_variable(&children);
    if (children.count == 0 || children.count > 4)
        return;
    Loop loop = loop_of(children.at[children.count - 1]);
    guint parts = for_parts(in, statement, children);
    guint next = 0;
    if (parts & 1)
        lower_statement(in, children.at[next++]);
    if (parts & 2)
        loop.condition = children.at[next++];
    if (parts & 4)
        loop.step = children.at[next];
    loop.variable = variable;
    lower_loop(in, &loop);
}

static void lower_range_for(Lowering *in, CXCursor statement)
{
    Cursors children = cursor_children(statement, in->arena);
    CXCursor variable = take_variable(&children);
    if (children.count < 2 || clang_Cursor_isNull(variable))
        return;
    for (guint i = 0; i + 2 < children.count; i++)
        lower_statement(in, children.at[i]);
    if (children.count == 2)
        lower_hidden_init(in, statement, variable);
    Range range = range_begin(in, variable, children.at[children.count - 2]);
    Loop loop = loop_of(children.at[children.count - 1]);
    loop.range = &range;
    lower_loop(in, &loop);
}

static void branch_to_case(Draft *draft, CXCursor tested, ValueId value, const Case *label)
{
    guint32 next = draft_new_block(draft);
    if (label->low != label->high) {
        guint32 above = draft_new_block(draft);
        draft_branch(draft, tested,
                     draft_binary(draft, OPERATOR_GE, value, draft_constant(draft, label->low)), above, next);
        draft_enter(draft, above);
    }
    Operator op = label->low == label->high ? OPERATOR_EQ : OPERATOR_LE;
    draft_branch(draft, tested, draft_binary(draft, op, value, draft_constant(draft, label->high)),
                 label->block, next);
    draft_enter(draft, next);
}

static bool has_case(const Switch *labels, gint64 number)
{
    for (guint i = 0; i < labels->cases->len; i++)
        if (g_array_index(labels->cases, Case, i).low <= number &&
            number <= g_array_index(labels->cases, Case, i).high)
            return true;
    return false;
}

static bool covers_enumeration(Lowering *in, const Switch *labels, CXCursor tested)
{
    CXType type = cursor_type(cursor_strip(tested, in->arena));
    if (type.kind != CXType_Enum)
        return false;
    Cursors members = cursor_children(clang_getCursorDefinition(clang_getTypeDeclaration(type)), in->arena);
    guint covered = 0;
    for (guint i = 0; i < members.count; i++) {
        if (members.at[i].kind != CXCursor_EnumConstantDecl)
            continue;
        if (!has_case(labels, clang_getEnumConstantDeclValue(members.at[i])) &&
            !has_case(labels, (gint64)clang_getEnumConstantDeclUnsignedValue(members.at[i])))
            return false;
        covered++;
    }
    return covered;
}

static void lower_switch(Lowering *in, CXCursor statement)
{
    Draft *draft = in->draft;
    Cursors children = cursor_children(statement, in->arena);
    CXCursor variable = take_variable(&children);
    if (children.count < 2)
        return;
    for (guint i = 0; i + 2 < children.count; i++)
        lower_statement(in, children.at[i]);
    if (children.count == 2)
        lower_hidden_init(in, statement, clang_Cursor_isNull(variable) ? children.at[0] : variable);
    lower_statement(in, variable);
    guint32 scope = draft->scope;
    ValueId chosen = draft_new_local(draft);
    CXCursor tested = children.at[children.count - 2];
    initialise(in, chosen, cursor_type(tested), tested);
    draft_close(draft, scope, tested);
    guint32 dispatch = draft_new_block(draft);
    draft_jump(draft, dispatch);

    Exit outer_break = in->on_break;
    Switch *outer = in->in_switch;
    Exit after = in->on_break = (Exit){draft_new_block(draft), scope};
    Switch labels = {g_array_new(FALSE, FALSE, sizeof(Case)), after.block};
    in->in_switch = &labels;
    lower_scoped(in, children.at[children.count - 1]);
    draft_jump(draft, after.block);
    in->in_switch = outer;
    in->on_break = outer_break;

    draft_enter(draft, dispatch);
    for (guint i = 0; i < labels.cases->len; i++)
        branch_to_case(draft, tested, draft_load(draft, chosen), &g_array_index(labels.cases, Case, i));
    DRAFT_BLOCK(draft, draft->block)->block.needs_bad_value = covers_enumeration(in, &labels, tested);
    draft_jump(draft, labels.otherwise);
    draft_enter(draft, after.block);
    g_array_unref(labels.cases);
}

static void lower_case(Lowering *in, CXCursor statement)
{
    Cursors children = cursor_children(statement, in->arena);
    Case label = {.block = draft_new_block(in->draft)};
    draft_fall_into(in->draft, label.block);
    if (in->in_switch && statement.kind == CXCursor_DefaultStmt)
        in->in_switch->otherwise = label.block;
    else if (in->in_switch && children.count > 1 && cursor_constant(children.at[0], &label.low) &&
             cursor_constant(children.at[children.count - 2], &label.high))
        g_array_append_val(in->in_switch->cases, label);
    if (children.count)
        lower_statement(in, children.at[children.count - 1]);
}

/* Labels are told apart by position as well as name: `__label__` lets a macro repeat one. */
static Label *label_of(Lowering *in, CXCursor statement)
{
    CXSourceLocation location = clang_getCursorLocation(statement);
    g_autofree char *name = g_strdup_printf(
        "%s:%u", take_string(clang_getCursorSpelling(statement), in->arena), location.int_data);
    Label *label = g_hash_table_lookup(in->labels, name);
    if (!label) {
        label = ARENA_NEW(in->arena, Label, 1);
        label->block = draft_new_block(in->draft);
        label->name = arena_string(in->arena, name);
        g_hash_table_insert(in->labels, (char *)label->name, label);
    }
    return label;
}

static Label *label_named_by(Lowering *in, CXCursor user)
{
    Cursors children = cursor_children(user, in->arena);
    return children.count ? label_of(in, clang_getCursorReferenced(children.at[0])) : NULL;
}

void note_label_address(Lowering *in, CXCursor expression)
{
    Label *label = label_named_by(in, expression);
    if (label && !label->is_address_taken) {
        label->is_address_taken = true;
        g_ptr_array_add(in->computed_targets, label);
    }
}

static void jump_to_label(Lowering *in, CXCursor statement, const Label *label)
{
    if (!label)
        return;
    if (in->draft->scope) {
        DraftOp leave = {.op = {.kind = OP_LEAVE}, .at = statement, .at_end = true};
        g_hash_table_insert(in->gotos, GUINT_TO_POINTER(draft_emit(in->draft, leave)), (Label *)label);
    }
    draft_jump(in->draft, label->block);
}

/* Whether the name is a word of the text, before the first semicolon that is not in a string. */
static bool statement_names(const char *text, const char *name)
{
    while (*text && *text != ';') {
        gsize length = identifier_length(text);
        if (length == strlen(name) && strncmp(text, name, length) == 0)
            return true;
        text = MAX(text_skip_quoted(text), text + MAX(length, 1));
    }
    return false;
}

/* libclang does not show the labels. They are read from the statement, and from the use of its macro; if a
 * macro hides them all, any label of the function will do. */
void jump_to_named_labels(Lowering *in, CXCursor statement)
{
    CXSourceLocation location = clang_getCursorLocation(statement);
    const char *spelled = text_of(in, statement);
    const char *expanded = entities_text_expanded(in->entities, location, NULL);
    Cursors labels = cursor_descendants(in->draft->definition, CXCursor_LabelStmt, in->arena);
    guint named = 0;
    for (guint i = 0; i < labels.count; i++) {
        const char *name = take_string(clang_getCursorSpelling(labels.at[i]), in->arena);
        if (statement_names(spelled, name) || statement_names(expanded, name))
            labels.at[named++] = labels.at[i];
    }
    labels.count = named ? named : labels.count;
    for (guint i = 0; i < labels.count; i++) {
        guint32 taken = draft_new_block(in->draft);
        guint32 next = draft_new_block(in->draft);
        draft_branch(in->draft, clang_getNullCursor(),
                     i + 1 < labels.count ? 0 : draft_constant(in->draft, 1), taken, next);
        draft_enter(in->draft, taken);
        jump_to_label(in, statement, label_of(in, labels.at[i]));
        draft_enter(in->draft, next);
    }
    draft_end(in->draft, END_UNREACHABLE);
}

void resolve_gotos(Lowering *in)
{
    GHashTableIter gotos;
    gpointer op;
    gpointer label;
    for (g_hash_table_iter_init(&gotos, in->gotos); g_hash_table_iter_next(&gotos, &op, &label);)
        DRAFT_OP(in->draft, GPOINTER_TO_UINT(op))->op.target = ((const Label *)label)->scope;
    if (!in->computed_goto)
        return;
    draft_enter(in->draft, in->computed_goto);
    for (guint i = 0; i < in->computed_targets->len; i++) {
        guint32 next = draft_new_block(in->draft);
        draft_branch(in->draft, clang_getNullCursor(), 0,
                     ((const Label *)in->computed_targets->pdata[i])->block, next);
        draft_enter(in->draft, next);
    }
    draft_end(in->draft, END_UNREACHABLE);
}

static void lower_label(Lowering *in, CXCursor statement)
{
    Label *label = label_of(in, statement);
    label->scope = in->draft->scope;
    draft_fall_into(in->draft, label->block);
    lower_children(in, statement);
}

static void lower_exit(Lowering *in, CXCursor statement, Exit to)
{
    draft_leave(in->draft, to.scope, statement);
    draft_jump(in->draft, to.block);
}

static void lower_return(Lowering *in, CXCursor statement)
{
    Draft *draft = in->draft;
    guint32 scope = draft->scope;
    Cursors operands = cursor_operands(statement, in->arena);
    CXType type = clang_getCanonicalType(clang_getCursorResultType(draft->definition));
    ValueId value = 0;
    if (operands.count && type.kind == CXType_Record)
        initialise(in, draft_result(draft), type, operands.at[0]);
    else if (operands.count)
        value = type_is_reference(type) ? lower_address(in, operands.at[0]) : lower_value(in, operands.at[0]);
    draft_emit(draft, (DraftOp){.op = {.kind = OP_RETURN, .value = value}, .at = statement});
    draft_leave(draft, in->return_scope, statement);
    draft_end(draft, END_RETURN);
    draft->scope = scope;
}

static DraftOp catch_op(Lowering *in, CXCursor clause, guint32 block, guint number)
{
    DraftOp op = {.op = {.kind = OP_CATCH, .target = block, .value = draft_constant(in->draft, number)},
                  .at = clause};
    Cursors children = cursor_children(clause, in->arena);
    if (children.count && children.at[0].kind == CXCursor_VarDecl)
        op.entity = entity_of_type(in->entities, type_referent(cursor_type(children.at[0])));
    else
        op.op.flags = OP_ANY;
    return op;
}

static void lower_clause(Lowering *in, CXCursor clause, guint number, bool rethrows_at_end)
{
    guint outer = in->clause;
    in->clause = number;
    Cursors children = cursor_children(clause, in->arena);
    guint32 scope = in->draft->scope;
    CXType caught = children.count > 1 ? cursor_type(children.at[0]) : (CXType){0};
    const Class *class = class_of(in->entities, type_referent(caught));
    if (caught.kind == CXType_Record)
        lower_variable(in, children.at[0]);
    if (children.count)
        lower_statement(in, children.at[children.count - 1]);
    draft_close(in->draft, scope, clause);
    if (class && !class->entity->is_system)
        destroy_now(in, children.at[0], 0, class); /* the exception itself */
    in->clause = outer;
    if (!rethrows_at_end)
        return;
    Op rethrow = {
        .kind = OP_THROW, .flags = OP_ANY | OP_IMPLICIT, .value = draft_constant(in->draft, number)};
    draft_emit(in->draft, (DraftOp){.op = rethrow, .at = clause, .at_end = true});
    draft_end(in->draft, END_UNREACHABLE);
}

void lower_try(Lowering *in, CXCursor statement, bool rethrows_at_end)
{
    Draft *draft = in->draft;
    Cursors children = cursor_children(statement, in->arena);
    guint32 scope = draft->scope;
    guint32 after = draft_new_block(draft);
    guint32 *blocks = ARENA_NEW(in->arena, guint32, children.count);
    guint before = in->clause_count;
    in->clause_count += children.count;
    for (guint i = children.count; i-- > 1;) {
        blocks[i] = draft_new_block(draft);
        draft_push(draft, catch_op(in, children.at[i], blocks[i], before + i));
    }
    if (children.count)
        lower_scoped(in, children.at[0]);
    draft->scope = scope;
    for (guint i = 1; i < children.count; i++) {
        draft_jump(draft, after);
        draft_enter(draft, blocks[i]);
        lower_clause(in, children.at[i], before + i, rethrows_at_end);
    }
    draft_fall_into(draft, after);
}

static void lower_computed_goto(Lowering *in, CXCursor statement)
{
    lower_children(in, statement);
    if (!in->computed_goto)
        in->computed_goto = draft_new_block(in->draft);
    draft_jump(in->draft, in->computed_goto);
}

/* Lowers a statement that is a scope of its own. False for any other. */
static bool lower_compound(Lowering *in, CXCursor statement)
{
    switch (statement.kind) {
    case CXCursor_CompoundStmt:
        lower_children(in, statement);
        if (in->mistakes != in->mistakes_end)
            mark_mistakes(in, clang_getRangeEnd(clang_getCursorExtent(statement)));
        return true;
    case CXCursor_IfStmt:
        lower_if(in, statement);
        return true;
    case CXCursor_WhileStmt:
    case CXCursor_DoStmt:
        lower_while(in, statement, statement.kind == CXCursor_DoStmt);
        return true;
    case CXCursor_ForStmt:
        lower_for(in, statement);
        return true;
    case CXCursor_CXXForRangeStmt:
        lower_range_for(in, statement);
        return true;
    case CXCursor_SwitchStmt:
        lower_switch(in, statement);
        return true;
    case CXCursor_CXXTryStmt:
        lower_try(in, statement, false);
        return true;
    default:
        return false;
    }
}

static void lower_simple(Lowering *in, CXCursor statement)
{
    switch (statement.kind) {
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
        lower_case(in, statement);
        break;
    case CXCursor_LabelStmt:
        lower_label(in, statement);
        break;
    case CXCursor_GotoStmt:
        jump_to_label(in, statement, label_named_by(in, statement));
        break;
    case CXCursor_IndirectGotoStmt:
        lower_computed_goto(in, statement);
        break;
    case CXCursor_BreakStmt:
        lower_exit(in, statement, in->on_break);
        break;
    case CXCursor_ContinueStmt:
        lower_exit(in, statement, in->on_continue);
        break;
    case CXCursor_ReturnStmt:
        lower_return(in, statement);
        break;
    case CXCursor_GCCAsmStmt:
        lower_asm(in, statement);
        break;
    case CXCursor_DeclStmt:
    case CXCursor_NullStmt:
    case CXCursor_UnexposedStmt: /* one with an attribute, or a part of a coroutine */
        lower_children(in, statement);
        break;
    default:
        note_unseen(in, statement, UNSEEN_STATEMENT);
        lower_children(in, statement);
    }
}

static void lower_by_kind(Lowering *in, CXCursor statement)
{
    guint32 scope = in->draft->scope;
    if (is_variable(statement))
        lower_variable(in, statement);
    else if (statement.kind == CXCursor_TypedefDecl)
        lower_array_sizes(in, statement);
    else if (cursor_is_expression(statement))
        lower_discarded(in, statement);
    else if (lower_compound(in, statement))
        draft_close(in->draft, scope, statement);
    else if (clang_isStatement(statement.kind))
        lower_simple(in, statement);
}

void lower_statement(Lowering *in, CXCursor statement)
{
    if (in->mistakes != in->mistakes_end && !clang_Cursor_isNull(statement)) {
        CXSourceRange extent = clang_getCursorExtent(statement);
        bool holds_statements = clang_isStatement(statement.kind) && statement.kind != CXCursor_DeclStmt &&
                                statement.kind != CXCursor_ReturnStmt;
        mark_mistakes(in, holds_statements ? clang_getRangeStart(extent) : clang_getRangeEnd(extent));
    }
    guint32 scope = in->draft->scope;
    const char *critical = in->critical;
    enter_critical(in, statement);
    lower_by_kind(in, statement);
    if (in->critical != critical)
        draft_close(in->draft, scope, statement);
    in->critical = critical;
}
