#include "rules/rules.h"

#include <string.h>

enum { MAX_EXAMPLES = 5 };

/* A weak definition that comes first wins too. One that is itself weak, as inline functions are, is meant to
 * be replaced. */
static bool can_lose(const LibraryExport *export)
{
    return export->is_strong && export->is_self_imported;
}

/* To define a system library's versioned or weak name, as an allocator does, is to replace it on purpose. */
static bool is_clash(const LibraryExport *left, const LibraryExport *right, bool right_is_system)
{
    if (right_is_system && (right->version || !right->is_strong))
        return false;
    bool versions_fit = !left->version || !right->version || strcmp(left->version, right->version) == 0;
    return versions_fit && (can_lose(left) || can_lose(right));
}

/* Whether it clashes with any version of its name, which start at `first`. */
static bool clashes_with(const LibraryExport *left, const Library *b, guint first)
{
    for (guint k = first; k < b->exports->len; k++) {
        const LibraryExport *right = b->exports->pdata[k];
        if (strcmp(left->name, right->name) != 0)
            break;
        if (is_clash(left, right, b->is_system))
            return true;
    }
    return false;
}

/* The exports of `a` that `b` has too, where one of the two would get the other's. Both lists are sorted. */
static GPtrArray *clashes(const Library *a, const Library *b)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0, k = 0; i < a->exports->len && k < b->exports->len;) {
        const LibraryExport *left = a->exports->pdata[i];
        const LibraryExport *right = b->exports->pdata[k];
        int order = strcmp(left->name, right->name);
        bool is_listed = names->len && strcmp(names->pdata[names->len - 1], left->name) == 0;
        if (order == 0 && !is_listed && clashes_with(left, b, k))
            g_ptr_array_add(names, left->name);
        i += order <= 0;
        k += order > 0;
    }
    return names;
}

static void add_step(StoryPart *part, const Library *library, const char *examples)
{
    Step *step = steps_add(part->steps);
    step->at.file = g_strdup(library->path);
    step->text = g_strdup_printf("exports %s", examples);
}

static void check_pair(Reporter *reporter, const Library *a, const Library *b)
{
    g_autoptr(GPtrArray) names = clashes(a, b);
    guint count = names->len;
    g_autofree char *cause = g_strdup_printf("%s\n%s", a->path, b->path);
    Look look = look_always("whenever both are loaded into one process");
    Finding *finding = count ? report(reporter, cause, &look, 0, NULL, NULL) : NULL;
    if (!finding)
        return;
    g_ptr_array_set_size(names, (gint)MIN(count, MAX_EXAMPLES));
    g_ptr_array_add(names, NULL);
    g_autofree char *examples = g_strjoinv(", ", (char **)names->pdata);
    finding->at.file = g_strdup(a->path);
    finding->subject = g_strdup(b->path);
    finding->count = count;
    finding_say(finding,
                "hide the symbols with -fvisibility=hidden or a version script, or link with -Bsymbolic",
                "%s and %s both export %u symbol%s, so one can run the other's code: %s%s", a->path, b->path,
                count, count == 1 ? "" : "s", examples, count > MAX_EXAMPLES ? ", ..." : "");
    StoryPart *part = finding_add_part(finding, "exports", 0);
    add_step(part, a, examples);
    add_step(part, b, examples);
    story_assume(finding, g_strdup("both are loaded into one process, in one lookup scope"));
}

void symbol_clash(Reporter *reporter)
{
    const GPtrArray *libraries = reporter->engine->libraries;
    for (guint i = 0; libraries && i < libraries->len; i++) {
        for (guint k = 0; k < libraries->len; k++) {
            const Library *a = libraries->pdata[i];
            const Library *b = libraries->pdata[k];
            bool comes_first = a->is_system != b->is_system ? b->is_system : strcmp(a->path, b->path) < 0;
            if (comes_first && !a->is_system)
                check_pair(reporter, a, b);
        }
    }
}
