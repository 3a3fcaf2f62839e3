#include "rules/hang/stack/spots.h"

#include "rules/hang/stack/signs.h"
#include "rules/support/plain_name.h"

#include <string.h>

struct SpotIndex {
    Codebase *codebase;
    GHashTable *by_last_name; /* to a List of Named */
    GHashTable *known;        /* a frame's text to its Spot */
};

typedef struct {
    const char *name; /* plain */
    Function *function;
} Named;

/* How well a function's name fits a frame's. */
typedef enum { FIT_NONE, FIT_END, FIT_SCOPES, FIT_WHOLE } Fit;

const char *last_name(const char *name)
{
    const char *last = name;
    for (const char *at = name; *at && !g_str_has_prefix(last, "operator"); at++)
        last = strchr(":.>", *at) && at[1] ? at + 1 : last;
    return last;
}

guint path_likeness(const char *a, const char *b)
{
    const char *at = a + strlen(a);
    const char *other = b + strlen(b);
    guint count = 0;
    while (at > a && other > b && at[-1] == other[-1]) {
        count += *--at == '/';
        other--;
    }
    bool is_whole = (at == a || strchr("/\\", at[-1])) && (other == b || strchr("/\\", other[-1]));
    return count + is_whole;
}

static void add_function(SpotIndex *index, Function *function)
{
    Codebase *codebase = index->codebase;
    const char *name = function->sym->symbol.name;
    g_autofree char *plain = strstr(name, "operator") ? plain_name(name) : NULL;
    Named named = {plain ? arena_string(codebase->arena, plain) : name, function};
    List *list = g_hash_table_lookup(index->by_last_name, last_name(named.name));
    list_push(codebase, &list, arena_copy(codebase->arena, &named, sizeof named));
    g_hash_table_insert(index->by_last_name, (char *)last_name(named.name), list);
}

SpotIndex *spot_index_new(Codebase *codebase)
{
    SpotIndex *index = g_new(SpotIndex, 1);
    *index = (SpotIndex){codebase, g_hash_table_new(g_str_hash, g_str_equal),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (guint i = codebase->functions->len; i-- > 0;) {
        Function *function = codebase->functions->pdata[i];
        if (function->kind == FUNCTION_BODY || function->kind == FUNCTION_OUTSIDE)
            add_function(index, function);
    }
    return index;
}

void spot_index_free(SpotIndex *index)
{
    g_hash_table_unref(index->by_last_name);
    g_hash_table_unref(index->known);
    g_free(index);
}

/* A debugger shows inline namespaces, which symbols lack. */
static bool has_more_scopes(const char *printed, const char *own)
{
    g_auto(GStrv) given = g_strsplit(printed, "::", -1);
    g_auto(GStrv) scopes = g_strsplit(own, "::", -1);
    char **next = scopes;
    for (char **scope = given; *scope && *next; scope++)
        next += g_str_equal(*scope, *next);
    return !*next && scopes[0] && scopes[1] && g_str_equal(scopes[0], given[0]);
}

static guint file_likeness(const Spot *spot, const Function *function)
{
    return spot->frame->file && function->kind == FUNCTION_BODY
               ? path_likeness(spot->frame->file, function_file(function, function->body.place.file))
               : 0;
}

/* What the linker does not know, debug information names without some or all of its scopes. */
static Fit fit_of(const Spot *spot, const Named *named)
{
    if (g_str_equal(spot->name, named->name))
        return FIT_WHOLE;
    if (has_more_scopes(spot->name, named->name))
        return FIT_SCOPES;
    if (!g_str_has_suffix(named->name, spot->name) ||
        named->name[strlen(named->name) - strlen(spot->name) - 1] != ':')
        return FIT_NONE;
    bool is_local = !function_has(named->function, SYMBOL_EXTERNAL | SYMBOL_LAMBDA) && !spot->signs;
    return file_likeness(spot, named->function) || (is_local && !spot->frame->file) ? FIT_END : FIT_NONE;
}

/* The file counts for more than the scopes. Lines may be another version's, and so are left to the replay. */
static void find_project_functions(SpotIndex *index, Spot *spot, const List *namesakes)
{
    guint best = 1;
    FOR_EACH (const Named, named, namesakes) {
        Fit fit = function_is_project(named->function) ? fit_of(spot, named) : FIT_NONE;
        guint score = fit ? file_likeness(spot, named->function) * (FIT_WHOLE + 1) + fit : 0;
        spot->functions = score > best ? NULL : spot->functions;
        best = MAX(best, score);
        if (score == best)
            list_push(index->codebase, &spot->functions, named->function);
    }
}

static void find_other_functions(SpotIndex *index, Spot *spot, const char *name)
{
    FOR_EACH (const Named, named, g_hash_table_lookup(index->by_last_name, last_name(name)))
        if (!function_is_project(named->function) &&
            (g_str_equal(name, named->name) || has_more_scopes(name, named->name)))
            list_push(index->codebase, &spot->functions, named->function);
}

/* Where the template argument starts that `end` is in. */
static const char *argument_start(const char *text, const char *end)
{
    guint depth = 0;
    for (; end > text && (depth || !strchr("<,", end[-1])); end--)
        depth += (guint)(strchr(">)}", end[-1]) != NULL) - (guint)(depth && strchr("<({", end[-1]));
    return end;
}

static void find_lambdas(SpotIndex *index, Spot *spot)
{
    static const char *const runners[] = {"_M_invoke",      "_M_run",           "_M_dispose",
                                          "__thread_proxy", "__on_zero_shared", NULL};
    const char *text = spot->frame->function;
    if (!g_strv_contains(runners, last_name(spot->name)) &&
        !g_str_has_prefix(spot->name, "std::__function::__func::"))
        return;
    for (const char *at = text; !spot->lambdas && (at = strstr(at + 1, "::"));) {
        if (!g_str_has_prefix(at, "::{lambda") && !g_str_has_prefix(at, "::$_") &&
            !g_str_has_prefix(at, "::'lambda"))
            continue;
        const char *start = argument_start(text, at);
        g_autofree char *lambda = g_strdup_printf("%.*s::{lambda()#1}::operator()", (int)(at - start), start);
        g_autofree char *name = plain_name(lambda);
        Spot inner = {&(StackFrame){0}, name, .mapping = MAPPING_PROJECT};
        find_project_functions(index, &inner, g_hash_table_lookup(index->by_last_name, last_name(name)));
        spot->lambdas = inner.functions;
    }
}

static void identify(SpotIndex *index, Spot *spot)
{
    const StackFrame *frame = spot->frame;
    bool is_runtime = frame_is_of_runtime(frame) || g_str_has_prefix(frame->function, "TLS ") ||
                      g_str_has_prefix(frame->function, "_ZTH") || g_str_has_prefix(frame->function, "_ZTW");
    spot->signs = signs_of_name(index->codebase->models, spot->name);
    if (!is_runtime)
        find_project_functions(index, spot, g_hash_table_lookup(index->by_last_name, last_name(spot->name)));
    if (spot->functions) {
        const Function *function = spot->functions->item;
        spot->mapping = MAPPING_PROJECT;
        spot->signs = signs_of_model(function->model);
        spot->is_stop = !(spot->signs & SIGNS_OF_WAITING);
        return;
    }
    find_lambdas(index, spot);
    find_other_functions(index, spot, spot->name);
    if (public_name(spot->name) != spot->name)
        find_other_functions(index, spot, public_name(spot->name));
    bool is_of_system = is_runtime || name_is_reserved(spot->name) ||
                        g_str_has_prefix(spot->name, "operator") ||

                        (frame->file && strstr(frame->file, "/include/c++/"));
    spot->mapping = spot->functions || spot->signs || is_of_system ? MAPPING_OUTSIDE : MAPPING_UNKNOWN;
}

/* A lambda with no captures can have been inlined into the function that stands for it. */
static char *name_of(const StackFrame *frame)
{
    g_autofree char *plain = plain_name(frame->function ? frame->function : "");
    return g_strconcat(plain, g_str_has_suffix(plain, "(lambda)") ? "::operator()" : "", NULL);
}

static Spot new_spot(SpotIndex *index, const StackFrame *frame)
{
    g_autofree char *plain = name_of(frame);
    Spot spot = {frame, arena_string(index->codebase->arena, plain),
                 .mapping = frame->function ? MAPPING_UNKNOWN : MAPPING_NO_SYMBOL};
    if (frame->kind != STACK_FRAME_CALL) {
        spot.mapping = MAPPING_OUTSIDE;
        spot.signs = frame->kind == STACK_FRAME_SIGNAL ? SIGN_SIGNAL : SIGN_DEBUGGER;
    } else if (frame->function && *plain) {
        identify(index, &spot);
    }
    return spot;
}

Spot spot_of(SpotIndex *index, const StackFrame *frame)
{
    g_autofree char *text =
        g_strdup_printf("%d\n%s\n%s\n%s", frame->kind, frame->function ? frame->function : "",
                        frame->file ? frame->file : "", frame->module ? frame->module : "");
    const Spot *known = g_hash_table_lookup(index->known, text);
    Spot spot = known ? *known : new_spot(index, frame);
    if (!known)
        g_hash_table_insert(index->known, g_steal_pointer(&text),
                            arena_copy(index->codebase->arena, &spot, sizeof spot));
    spot.frame = frame;
    spot.line = frame->line;
    return spot;
}
