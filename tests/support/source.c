#include "tests/support/source.h"

#include "tests/support/testing.h"

#include <string.h>

static char *same_path(const char *name, void *data)
{
    (void)data;
    return g_strdup(name);
}

Extraction *extract_source(const char *name, const char *text)
{
    const char *flags[] = {"-w", "-fno-builtin"};
    struct CXUnsavedFile file = {name, text, strlen(text)};
    CXIndex index = clang_createIndex(0, 1);
    CXTranslationUnit unit = clang_parseTranslationUnit(index, name, flags, G_N_ELEMENTS(flags), &file, 1,
                                                        CXTranslationUnit_VisitImplicitAttributes);
    assert_non_null(unit);
    assert_int_equal(clang_getNumDiagnostics(unit), 0);
    Extraction *extraction = extract_unit(unit, &(ExtractOptions){.stored_path = same_path, .name = name});
    clang_disposeTranslationUnit(unit);
    clang_disposeIndex(index);
    return extraction;
}
