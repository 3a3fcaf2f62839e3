#include "analyzer/gate/kinds.h"

#include "analyzer/project/language.h"

#include <fnmatch.h>
#include <glib.h>
#include <string.h>

#define CONFIGURATION ".exitlint.@(yml|yaml)"

/* The first that matches counts. */
static const struct {
    FileKind kind;
    const char *pattern;
} kinds[] = {
    {FILE_SETTINGS, CONFIGURATION},
    {FILE_SETTINGS, "@(compile_commands.json|compile_flags.txt|*.baseline)"},
    {FILE_BUILD, "@(CMakeLists.txt|CMakePresets.json|meson.build|meson.options|meson_options.txt)"},
    {FILE_BUILD, "@(Makefile|makefile|GNUmakefile|configure|BUILD|SConstruct|SConscript)"},
    {FILE_BUILD, "*.@(cmake|mk|am|ac|m4|in|bazel|bzl|gn|gni)"},
    {FILE_DOCUMENT, "@(*.@(md|rst|adoc|html|css|png|jpg|svg|pdf|gitignore|gitattributes)|*LICENSE|*README)"},
    {FILE_FOREIGN, "*.@(txt|js|ts|py|pyi|rs|go|java|sh|yml|yaml|json|toml|xml|lock)"},
};

static bool is_called(const char *path, const char *pattern)
{
    const char *slash = strrchr(path, '/');
    return fnmatch(pattern, slash ? slash + 1 : path, FNM_EXTMATCH) == 0;
}

FileKind file_kind(const char *path)
{
    Language language = language_of_file(path);
    if (language_is_analysed(language) || language == LANGUAGE_HEADER)
        return FILE_SOURCE;
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (is_called(path, kinds[i].pattern))
            return kinds[i].kind;
    return FILE_UNKNOWN;
}

bool file_is_configuration(const char *path)
{
    return is_called(path, CONFIGURATION);
}
