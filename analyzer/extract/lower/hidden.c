/* Code that has no cursors: what did not compile, and the init statement of a `switch` or a range-based
 * `for`. */
#include "analyzer/extract/lower/lower.h"

#include <string.h>

static int compare_mistakes(gconstpointer left, gconstpointer right)
{
    const Mistake *a = left;
    const Mistake *b = right;
    if (a->file != b->file)
        return (guintptr)a->file < (guintptr)b->file ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static Mistake position_at(CXSourceLocation location)
{
    Mistake found = {.location = location};
    clang_getExpansionLocation(location, &found.file, &found.line, NULL, &found.offset);
    return found;
}

void find_mistakes(Entities *entities)
{
    CXDiagnosticSet all = clang_getDiagnosticSetFromTU(entities->unit);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(all); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(all, i);
        Mistake mistake = position_at(clang_getDiagnosticLocation(diagnostic));
        if (mistake.file && clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
            g_array_append_val(entities->mistakes, mistake);
    }
    g_array_sort(entities->mistakes, compare_mistakes);
}

static const Mistake *first_mistake_from(const GArray *mistakes, CXSourceLocation location)
{
    Mistake wanted = position_at(location);
    guint low = 0;
    for (guint high = mistakes->len; low < high;) {
        guint middle = (low + high) / 2;
        if (compare_mistakes(&g_array_index(mistakes, Mistake, middle), &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return &g_array_index(mistakes, Mistake, low);
}

void mistakes_begin(Lowering *in)
{
    if (!in->entities->mistakes->len)
        return;
    CXSourceRange extent = clang_getCursorExtent(in->draft->definition);
    CXSourceLocation start = clang_getRangeStart(extent);
    CXSourceLocation end = clang_getRangeEnd(extent);
    if (position_at(start).file != position_at(end).file)
        return;
    in->mistakes = first_mistake_from(in->entities->mistakes, start);
    in->mistakes_end = MAX(in->mistakes, first_mistake_from(in->entities->mistakes, end));
}

/* A statement that did not compile may have left no cursor at all, so the errors themselves are marked. */
void mark_mistakes(Lowering *in, CXSourceLocation before)
{
    Mistake limit = position_at(before);
    for (unsigned line = 0; in->mistakes < in->mistakes_end && in->mistakes->file == limit.file &&
                            in->mistakes->offset < limit.offset;
         line = in->mistakes++->line)
        if (in->mistakes->line != line)
            draft_emit(in->draft, (DraftOp){.op = {.kind = OP_UNSEEN, .unseen = UNSEEN_INVALID},
                                            .location = &in->mistakes->location});
}

CXCursor find_free_function(Lowering *in, const char *name, CXType class)
{
    CXCursor found = clang_getNullCursor();
    for (guint i = 0; i < in->entities->hidden_callees->len; i++) {
        CXCursor function = g_array_index(in->entities->hidden_callees, CXCursor, i);
        CXType first = clang_getCanonicalType(clang_getArgType(cursor_type(function), 0));
        if (function.kind == CXCursor_FunctionDecl && clang_Cursor_getNumArguments(function) == 1 &&
            type_same(type_core(first), class) && cursor_is_named(function, name))
            found = function;
    }
    in->entities->missed_declaration |= clang_Cursor_isNull(found);
    return found;
}

/* libclang's indexer does go into an init statement. It reports the variables there, and the names of
 * functions. */
typedef struct {
    CXCursor cursor; /* a variable, or an expression that names a function */
    CXFile file;
    unsigned offset;
} Indexed;

static void add_indexed(GArray *indexed, CXCursor cursor, CXIdxLoc at)
{
    CXSourceLocation location = clang_indexLoc_getCXSourceLocation(at);
    Indexed entry = {.cursor = cursor};
    clang_getExpansionLocation(location, &entry.file, NULL, NULL, &entry.offset);
    if (!clang_Location_isInSystemHeader(location))
        g_array_append_val(indexed, entry);
}

static void index_declaration(CXClientData indexed, const CXIdxDeclInfo *info)
{
    if (info->cursor.kind == CXCursor_VarDecl)
        add_indexed(indexed, info->cursor, info->loc);
}

static void index_reference(CXClientData indexed, const CXIdxEntityRefInfo *info)
{
    if ((info->role & CXSymbolRole_Call) && clang_isExpression(info->cursor.kind))
        add_indexed(indexed, info->cursor, info->loc);
}

static const GArray *indexed_cursors(Entities *entities)
{
    if (entities->indexed)
        return entities->indexed;
    entities->indexed = g_array_new(FALSE, FALSE, sizeof(Indexed));
    IndexerCallbacks callbacks = {.indexDeclaration = index_declaration,
                                  .indexEntityReference = index_reference};
    CXIndex index = clang_createIndex(true, false);
    CXIndexAction action = clang_IndexAction_create(index);
    clang_indexTranslationUnit(action, entities->indexed, &callbacks, sizeof callbacks,
                               CXIndexOpt_IndexFunctionLocalSymbols, entities->unit);
    clang_IndexAction_dispose(action);
    clang_disposeIndex(index);
    return entities->indexed;
}

typedef struct {
    CXSourceLocation start, end;
    GArray *variables, *calls; /* CXCursor */
} Init;

static bool is_within(const Init *init, CXCursor cursor)
{
    CXSourceLocation location = clang_getCursorLocation(cursor);
    return clang_isBeforeInTranslationUnit(init->start, location) &&
           clang_isBeforeInTranslationUnit(location, init->end);
}

static void add_variable(Lowering *in, Init *init, CXCursor variable)
{
    if (variable.kind != CXCursor_VarDecl || !is_within(init, variable) ||
        !clang_equalCursors(clang_getCanonicalCursor(clang_getCursorSemanticParent(variable)),
                            in->function->cursor))
        return;
    for (guint i = 0; i < init->variables->len; i++)
        if (clang_hashCursor(g_array_index(init->variables, CXCursor, i)) == clang_hashCursor(variable))
            return;
    g_array_append_val(init->variables, variable);
}

static bool is_instantiated(CXCursor function)
{
    for (CXCursor at = function; clang_isDeclaration(at.kind); at = clang_getCursorSemanticParent(at))
        if (!clang_Cursor_isNull(clang_getSpecializedCursorTemplate(at)))
            return true;
    return false;
}

static void ask_indexer(Lowering *in, Init *init)
{
    Mistake start = position_at(init->start);
    Mistake end = position_at(init->end);
    const GArray *indexed = indexed_cursors(in->entities);
    for (guint i = 0; i < indexed->len; i++) {
        const Indexed *entry = &g_array_index(indexed, Indexed, i);
        if (entry->file != start.file || entry->offset < start.offset || entry->offset > end.offset)
            continue;
        if (entry->cursor.kind == CXCursor_VarDecl)
            add_variable(in, init, entry->cursor);
        else if (is_within(init, entry->cursor))
            g_array_append_val(init->calls, entry->cursor);
    }
}

/* Only the name is known: not the arguments, nor whether the expression gets as far. */
static void call_perhaps(Lowering *in, CXCursor name)
{
    Draft *draft = in->draft;
    CXCursor function = clang_getCursorReferenced(name);
    if (!cursor_is_function(function))
        return;
    guint32 called = draft_new_block(draft);
    guint32 after = draft_new_block(draft);
    draft_branch(draft, clang_getNullCursor(), 0, called, after);
    draft_enter(draft, called);
    draft_emit(draft, draft_call(draft, name, function_value(in, function), NULL, 0));
    draft_fall_into(draft, after);
}

void lower_hidden_init(Lowering *in, CXCursor statement, CXCursor first_shown)
{
    guint filled;
    CXSourceLocation start = clang_getCursorLocation(statement);
    if (in->function->is_system ||
        statement_header_parts(entities_text_spelled(in->entities, start, NULL), &filled) != 2 ||
        !(filled & 1))
        return;
    g_autoptr(GArray) variables = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    Init init = {start, cursor_start(first_shown), variables, calls};
    Cursors names = cursor_descendants(statement, CXCursor_DeclRefExpr, in->arena);
    for (guint i = 0; i < names.count; i++)
        add_variable(in, &init, clang_getCursorReferenced(names.at[i]));
    if (!variables->len && !is_instantiated(in->draft->definition))
        ask_indexer(in, &init);
    for (guint i = 0; i < variables->len; i++)
        lower_variable(in, g_array_index(variables, CXCursor, i));
    if (variables->len)
        return;
    note_unseen(in, statement, UNSEEN_HIDDEN_CALL);
    for (guint i = calls->len; i-- > 0;)
        call_perhaps(in, g_array_index(calls, CXCursor, i));
}
