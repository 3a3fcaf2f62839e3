#include "analyzer/extract/unused.h"

#include "analyzer/extract/attributes.h"

#include <string.h>

static bool is_in_marked_file(Entities *entities, CXSourceLocation location, GHashTable *marked)
{
    const char *text = NULL;
    entities_text_expanded(entities, location, &text);
    gpointer is_marked = NULL;
    if (!g_hash_table_lookup_extended(marked, text, NULL, &is_marked)) {
        is_marked = strstr(text, "exitlint-ignore");
        g_hash_table_insert(marked, (char *)text, is_marked);
    }
    return is_marked;
}

static bool is_in_source(Entities *entities, CXSourceLocation location)
{
    CXFile file = NULL;
    clang_getExpansionLocation(location, &file, NULL, NULL, NULL);
    return g_str_equal(entity_of_file(entities, file)->name, entities->options->name);
}

bool function_waits_for_use(Entities *entities, CXCursor definition, GHashTable *marked)
{
    if (!entities->options->is_c || !clang_Cursor_isFunctionInlined(definition) ||
        clang_getCursorLinkage(definition) != CXLinkage_Internal)
        return false;
    CXSourceLocation location = clang_getCursorLocation(definition);
    if (is_in_source(entities, location) || is_in_marked_file(entities, location, marked))
        return false;
    FunctionAttributes attributes = function_attributes(entities, definition);
    return !attributes.at_load && !attributes.at_unload;
}
