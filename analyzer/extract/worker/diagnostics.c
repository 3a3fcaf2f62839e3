#include "analyzer/extract/worker/diagnostics.h"

#include <string.h>

#define MAX_HASHES 256

/* Since version 20, clang has no switch to accept a constexpr enum that is out of its type's range. It still
 * declares the variable and keeps every statement that uses it, so nothing is lost. */
static bool is_enum_out_of_range(Parse *parse, CXDiagnostic diagnostic, const char *message)
{
    CXDiagnosticSet notes = clang_getChildDiagnostics(diagnostic);
    for (unsigned i = 0;
         g_str_has_prefix(message, "constexpr variable") && i < clang_getNumDiagnosticsInSet(notes); i++)
        if (strstr(parse_string(parse, clang_getDiagnosticSpelling(clang_getDiagnosticInSet(notes, i))),
                   "is outside the valid range of values"))
            return true;
    return false;
}

/* The driver says so, and goes on without the flag. */
static bool is_about_flag(CXDiagnostic diagnostic, const char *message)
{
    static const char *const starts[] = {"unknown argument", "unsupported option", "unsupported argument",
                                         "invalid value",    "invalid argument",   "invalid integral value"};
    for (guint i = 0; i < G_N_ELEMENTS(starts); i++)
        if (g_str_has_prefix(message, starts[i]))
            return clang_equalLocations(clang_getDiagnosticLocation(diagnostic), clang_getNullLocation());
    return false;
}

static bool is_missing_header(const char *message)
{
    return message[0] == '\'' && strstr(message, "' file not found");
}

static void add_error(Parse *parse, Errors *errors, CXSourceLocation location, const char *message)
{
    CXFile handle = NULL;
    unsigned line = 0;
    unsigned column = 0;
    clang_getExpansionLocation(location, &handle, &line, &column, NULL);
    const SourceFile *file = parse_file(parse, handle);
    bool has_place = file && !file->is_generated;
    const char *path = has_place ? file->stored : "";
    bool missing = is_missing_header(message);
    bool is_in_source = has_place && g_str_equal(file->real, parse->request->source);
    g_autofree char *rank =
        g_strdup_printf("%d%d%s:%09u:%09u %s", !missing, is_in_source, path, line, column, message);
    guint64 hash = input_digest(rank, 0);
    if (errors->hashes->len < MAX_HASHES)
        g_array_append_val(errors->hashes, hash);
    if (*errors->rank && strcmp(rank, errors->rank) >= 0)
        return;
    const char *advice = missing ? "; if the build generates it, build first" : "";
    g_autofree char *cause = has_place ? g_strdup_printf("%s:%u: %s%s", path, line, message, advice)
                                       : g_strconcat(message, advice, NULL);
    errors->rank = arena_string(parse->arena, rank);
    errors->cause = arena_string(parse->arena, cause);
}

Errors errors_collect(Parse *parse, const Errors *inherited)
{
    Errors errors = {g_array_new(false, false, sizeof(guint64)), "", ""};
    if (inherited) {
        g_array_append_vals(errors.hashes, inherited->hashes->data, inherited->hashes->len);
        errors.cause = inherited->cause;
        errors.rank = inherited->rank;
    }
    CXDiagnosticSet all = clang_getDiagnosticSetFromTU(parse->unit);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(all); i++) {
        CXDiagnostic diagnostic = clang_getDiagnosticInSet(all, i);
        if (clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error)
            continue;
        const char *message = parse_string(parse, clang_getDiagnosticSpelling(diagnostic));
        if (!is_about_flag(diagnostic, message) && !is_enum_out_of_range(parse, diagnostic, message))
            add_error(parse, &errors, clang_getDiagnosticLocation(diagnostic), message);
    }
    return errors;
}

void errors_clear(Errors *errors)
{
    g_clear_pointer(&errors->hashes, g_array_unref);
}
