#include "tests/support/source.h"

#include "tests/support/testing.h"

#include <string.h>

static char *same_path(const char *name, void *data)
{
    (void)data;
    return g_strdup(name);
}

Extraction *extract_source_with(const char *name, const char *text, const char *flag)
{
    const char *flags[] = {"-w", "-fno-builtin", flag};
    struct CXUnsavedFile file = {name, text, strlen(text)};
    CXIndex index = clang_createIndex(flag != NULL, !flag);
    CXTranslationUnit unit = clang_parseTranslationUnit(index, name, flags, flag ? 3 : 2, &file, 1,
                                                        CXTranslationUnit_VisitImplicitAttributes);
    assert_non_null(unit);
    assert_true(flag || clang_getNumDiagnostics(unit) == 0);
    ExtractOptions options = {
        .stored_path = same_path, .name = name, .has_openmp = g_strcmp0(flag, "-D_OPENMP") == 0};
    Extraction *extraction = extract_unit(unit, &options);
    clang_disposeTranslationUnit(unit);
    clang_disposeIndex(index);
    return extraction;
}

Extraction *extract_source(const char *name, const char *text)
{
    return extract_source_with(name, text, NULL);
}
