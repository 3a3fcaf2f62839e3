/* The passes over a unit: find the roots, lower all that they reach, work out which system functions lead
 * anywhere, and write those and the project's own. */
#include "analyzer/extract/extract.h"

#include "analyzer/extract/attributes.h"
#include "analyzer/extract/lower/lower.h"
#include "analyzer/extract/symbols.h"
#include "analyzer/extract/unused.h"

#include <stdlib.h>
#include <string.h>

/* An entry of Extraction.covered is a function's key, with its lowest bit replaced by whether it leads
 * anywhere. */
static guint64 covered_entry(Key key, bool leads)
{
    return (key & ~(guint64)1) | leads;
}

static int compare_entries(const void *left, const void *right)
{
    guint64 a = *(const guint64 *)left >> 1;
    guint64 b = *(const guint64 *)right >> 1;
    return (a > b) - (a < b);
}

static int compare_records(gconstpointer left, gconstpointer right)
{
    guint64 a = ((const Record *)left)->hash;
    guint64 b = ((const Record *)right)->hash;
    return (a > b) - (a < b);
}

static void note_top_level(Entities *entities, CXCursor function)
{
    if (function.kind == CXCursor_FunctionDecl && clang_Cursor_getNumArguments(function) == 1)
        g_hash_table_insert(entities->top_level,
                            (char *)take_string(clang_getCursorSpelling(function), entities->arena),
                            arena_copy(entities->arena, &function, sizeof function));
}

/* A member of a class template is only a pattern, even when it is defined outside its class. */
static bool is_pattern(CXCursor cursor)
{
    for (CXCursor at = cursor; clang_isDeclaration(at.kind); at = clang_getCursorSemanticParent(at))
        if (at.kind == CXCursor_ClassTemplate || at.kind == CXCursor_ClassTemplatePartialSpecialization ||
            at.kind == CXCursor_FunctionTemplate)
            return true;
    return false;
}

/* False if it is none. */
static bool note_alias(Entities *entities, CXCursor declaration)
{
    Forward forward = function_alias(entities, declaration);
    if (forward.kind == FORWARD_NONE)
        return false;
    Entity *alias = entity_of(entities, SYMBOL_FUNCTION, declaration);
    alias->forward = forward;
    alias->is_system = false;
    return true;
}

static void replace(Entities *entities, const char *name, CXCursor definition, bool is_weak)
{
    Entity *replaced = entity_of_replaceable(entities, name);
    if (replaced->forward.kind == FORWARD_NONE || (replaced->forward.is_weak && !is_weak))
        replaced->forward = (Forward){FORWARD_DIRECT, definition, NULL, is_weak};
    replaced->is_system = false;
}

/* The library's array forms call the plain ones, and its sized `delete` the one without a size. */
static void note_replacement(Entities *entities, CXCursor definition, const char *name)
{
    int count = clang_Cursor_getNumArguments(definition);
    CXType second = clang_getCanonicalType(clang_getArgType(cursor_type(definition), 1));
    bool is_sized = count == 2 && g_str_has_prefix(name, "operator delete") &&
                    (second.kind == CXType_ULong || second.kind == CXType_UInt);
    if (count != 1 && !is_sized)
        return;
    replace(entities, name, definition, is_sized);
    g_autofree char *for_arrays = g_strconcat(name, "[]", NULL);
    if (!g_str_has_suffix(name, "[]"))
        replace(entities, for_arrays, definition, true);
}

/* The functions that the language calls with no cursor to name them. */
static void note_hidden_callee(Entities *entities, CXCursor function)
{
    const char *name = take_string(clang_getCursorSpelling(function), entities->scratch);
    bool is_free = function.kind == CXCursor_FunctionDecl;
    bool allocates = g_str_has_prefix(name, "operator new") || g_str_has_prefix(name, "operator delete");
    bool is_instance = (function.kind == CXCursor_Constructor || strcmp(name, "get") == 0) &&
                       clang_getSpecializedCursorTemplate(function).kind == CXCursor_FunctionTemplate;
    if (is_instance ||
        (is_free && (allocates || strcmp(name, "end") == 0 || strcmp(name, "operator++") == 0)))
        g_array_append_val(entities->hidden_callees, function);
    if (is_free && allocates && clang_isCursorDefinition(function))
        note_replacement(entities, function, name);
}

typedef struct {
    Entities *entities;
    GArray *waiting;    /* CXCursor; see unused.h */
    GHashTable *marked; /* the same */
    bool has_function;  /* other than those */
    bool has_alias;     /* which uses a function without a cursor for it */
} Roots;

static void note_function(Roots *roots, CXCursor definition)
{
    if (function_waits_for_use(roots->entities, definition, roots->marked)) {
        g_array_append_val(roots->waiting, definition);
        return;
    }
    entity_of(roots->entities, SYMBOL_FUNCTION, definition);
    roots->has_function = true;
}

static void note_root(Roots *roots, CXCursor cursor, CXCursor parent)
{
    Entities *entities = roots->entities;
    if (cursor.kind == CXCursor_VarDecl && parent.kind == CXCursor_TranslationUnit &&
        !clang_isCursorDefinition(cursor) && clang_Cursor_hasVarDeclExternalStorage(cursor) != 1)
        entity_of(entities, SYMBOL_VARIABLE, cursor)->is_tentative = true;
    bool is_variable = cursor.kind == CXCursor_VarDecl || variable_is_specialised(entities, cursor);
    if ((!cursor_is_function(cursor) && !is_variable) || !clang_isCursorDefinition(cursor) ||
        is_pattern(cursor))
        return;
    if (is_variable)
        entity_of(entities, SYMBOL_VARIABLE, cursor);
    else if (!clang_CXXMethod_isDefaulted(cursor) || !clang_Cursor_isFunctionInlined(cursor))
        note_function(roots, cursor);
}

static enum CXChildVisitResult visit_root(CXCursor cursor, CXCursor parent, CXClientData data)
{
    Roots *roots = data;
    Entities *entities = roots->entities;
    note_top_level(entities, cursor);
    bool is_scope = cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec;
    if (cursor.kind == CXCursor_LinkageSpec)
        return CXChildVisit_Recurse;
    if (!clang_isDeclaration(cursor.kind) || cursor_is_system(cursor))
        return CXChildVisit_Continue;
    if (is_scope || cursor_is_class(cursor))
        return CXChildVisit_Recurse;
    if (cursor.kind == CXCursor_FunctionDecl)
        roots->has_alias |= note_alias(entities, cursor);
    if (cursor_is_function(cursor))
        note_hidden_callee(entities, cursor);
    note_root(roots, cursor, parent);
    return CXChildVisit_Continue;
}

/* A unit with no function of its own is there to have its headers checked. */
static void find_roots(Entities *entities)
{
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    g_autoptr(GHashTable) marked = g_hash_table_new(NULL, NULL);
    Roots roots = {.entities = entities, .waiting = waiting, .marked = marked};
    clang_visitChildren(clang_getTranslationUnitCursor(entities->unit), visit_root, &roots);
    for (guint i = 0; i < waiting->len && (!roots.has_function || roots.has_alias); i++)
        entity_of(entities, SYMBOL_FUNCTION, g_array_index(waiting, CXCursor, i));
}

/* The implementation's own helpers, such as __builtin_memcpy or the parts of std::string that are compiled
 * into the library, are nothing that a model describes. */
static bool is_implementation_detail(Entities *entities, const Entity *function)
{
    if (clang_Cursor_isNull(function->cursor) || clang_CXXMethod_isDefaulted(function->cursor))
        return true;
    const char *name = take_string(clang_getCursorSpelling(function->cursor), entities->scratch);
    if (g_str_has_prefix(name, "__builtin_") || g_str_has_prefix(name, "__sync_") ||
        g_str_has_prefix(name, "__atomic_") || g_str_has_prefix(name, "operator new") ||
        g_str_has_prefix(name, "operator delete"))
        return true;
    return cursor_is_standard(function->cursor) &&
           (*name == '_' || !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(function->cursor)));
}

static bool is_covered(Entities *entities, Entity *function)
{
    const ExtractOptions *options = entities->options;
    if (!options->covered_count)
        return false;
    guint64 wanted = covered_entry(entity_key(entities, function), false);
    const guint64 *entry =
        bsearch(&wanted, options->covered, options->covered_count, sizeof wanted, compare_entries);
    function->leads = entry && (*entry & 1);
    return entry;
}

static bool has_code_argument(const Draft *draft, const Op *op)
{
    for (guint i = 1; i < op->argument_count; i++)
        if (DRAFT_VALUE(draft, g_array_index(draft->arguments, ValueId, op->first_argument + i))
                ->value.is_code)
            return true;
    return false;
}

static void note_op(Entity *function, const DraftOp *op)
{
    const DraftValue *callee = DRAFT_VALUE(function->draft, op->op.value);
    if ((op->op.kind == OP_THROW && !(op->op.flags & OP_ANY)) || op->op.kind == OP_UNSEEN)
        function->leads |= !cursor_is_standard(function->cursor);
    if (op->op.kind != OP_CALL)
        return;
    /* A constructor that is given a function may start a thread, or keep it for later. */
    if (callee->value.kind != VALUE_FUNCTION || (op->op.flags & OP_VIRTUAL) ||
        (callee->entity->cursor.kind == CXCursor_Constructor &&
         function->cursor.kind != CXCursor_Constructor && has_code_argument(function->draft, &op->op))) {
        function->leads = true;
        return;
    }
    if (!callee->entity->callers)
        callee->entity->callers = g_ptr_array_new();
    g_ptr_array_add(callee->entity->callers, function);
}

/* The bodies of a guard's members, and of an atomics library, are kept for what they store, even if they call
 * nothing. The standard library's atomics have models. */
static void note_system_body(Entities *entities, Entity *function)
{
    const Draft *draft = function->draft;
    const Class *class = class_of_member(entities, function->cursor);
    function->leads = (class && class_is_guard(entities, class)) ||
                      (draft->synchronises && !cursor_is_standard(function->cursor));
    for (guint i = 1; i < draft->ops->len; i++)
        note_op(function, DRAFT_OP(draft, i));
    for (guint i = 1; i < draft->scopes->len; i++)
        note_op(function, &DRAFT_SCOPE(draft, i)->op);
}

static void mention_class(Entities *entities, const Class *class)
{
    if (!class || class->entity->members_mentioned)
        return;
    class->entity->members_mentioned = true;
    symbol_mention_members(entities, class->entity);
    CXType argument = clang_Type_getTemplateArgumentAsType(cursor_type(class->entity->cursor), 0);
    mention_class(entities, class_of(entities, clang_getCanonicalType(argument)));
    for (guint i = 0; i < class->bases.count; i++)
        mention_class(entities, class_of(entities, cursor_type(class->bases.at[i])));
}

static void walk(Entities *entities, Entity *function)
{
    bool was_walked = is_covered(entities, function);
    /* A static's symbol is written by each unit that names it, and needs what the initialiser tells. */
    if (!was_walked || function->variable)
        function->draft = lower_function(entities, function);
    if (was_walked) {
        g_clear_pointer(&function->draft, draft_free);
        return;
    }
    mention_class(entities, class_of_member(entities, function->cursor));
    if (!function->is_system)
        function->leads = true;
    else if (function->draft)
        note_system_body(entities, function);
    else
        function->leads = !is_implementation_detail(entities, function);
}

static void spread_leads(Entity *function)
{
    for (guint i = 0; function->callers && i < function->callers->len; i++) {
        Entity *caller = function->callers->pdata[i];
        if (!caller->leads) {
            caller->leads = true;
            spread_leads(caller);
        }
    }
}

/* Whether another unit may read it. A constant that headers define is folded where it is used. */
static bool is_shared_static(const Entity *variable)
{
    return variable && clang_getCursorLinkage(variable->cursor) == CXLinkage_External &&
           !(clang_isConstQualifiedType(cursor_type(variable->cursor)) &&
             !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(variable->cursor)) &&
             cursor_is_class(clang_getCursorSemanticParent(variable->cursor)));
}

static void write_function(Entities *entities, Entity *function, Extraction *out)
{
    if (!function->draft)
        return;
    if (function->leads)
        draft_write(function->draft, entities, function, out);
    if (is_shared_static(function->variable))
        symbol_write(entities, function->variable, out);
    guint64 entry = covered_entry(entity_key(entities, function), function->leads);
    g_array_append_val(out->covered, entry);
    g_clear_pointer(&function->draft, draft_free);
}

static void remove_repeats(GArray *records)
{
    g_array_sort(records, compare_records);
    guint kept = 0;
    for (guint i = 0; i < records->len; i++)
        if (!kept || g_array_index(records, Record, i).hash != g_array_index(records, Record, kept - 1).hash)
            g_array_index(records, Record, kept++) = g_array_index(records, Record, i);
    g_array_set_size(records, kept);
}

Extraction *extract_unit(CXTranslationUnit unit, const ExtractOptions *options)
{
    Extraction *out = g_new0(Extraction, 1);
    out->arena = arena_new();
    out->records = g_array_new(FALSE, FALSE, sizeof(Record));
    out->covered = g_array_new(FALSE, FALSE, sizeof(guint64));
    Entities *entities = entities_new(unit, options);
    find_mistakes(entities);
    find_roots(entities);
    /* Writing a symbol can mention a function for the first time, which then takes another round. */
    GPtrArray *functions = entities->functions;
    for (guint first = 0; first < functions->len;) {
        for (guint i = first; i < functions->len; i++)
            walk(entities, functions->pdata[i]);
        guint end = functions->len;
        for (guint i = 0; i < end; i++)
            if (((Entity *)functions->pdata[i])->leads)
                spread_leads(functions->pdata[i]);
        for (; first < end; first++)
            write_function(entities, functions->pdata[first], out);
    }
    remove_repeats(out->records);
    g_array_sort(out->covered, compare_entries);
    out->needs_all_declarations = entities->missed_declaration;
    entities_free(entities);
    return out;
}

void extraction_free(Extraction *extraction)
{
    if (!extraction)
        return;
    arena_free(extraction->arena);
    g_array_unref(extraction->records);
    g_array_unref(extraction->covered);
    g_free(extraction);
}
