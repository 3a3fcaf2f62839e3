#include "rules/rules.h"

#include <string.h>

enum { MAX_EXAMPLES = 5 };

static bool is_plain(const LibraryExport *export)
{
    return export->is_strong && !export->version;
}

/* The exports of `a` that `b` has too, where one of the two would get the other's. Both lists are sorted. */
static GPtrArray *clashes(const Library *a, const Library *b)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0, k = 0; i < a->exports->len && k < b->exports->len;) {
        const LibraryExport *left = a->exports->pdata[i];
        const LibraryExport *right = b->exports->pdata[k];
        int order = strcmp(left->name, right->name);
        if (order == 0 && is_plain(left) && is_plain(right) &&
            (left->is_self_imported || right->is_self_imported))
            g_ptr_array_add(names, left->name);
        i += order <= 0;
        k += order >= 0;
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
    Finding *finding =
        count ? report(reporter, g_strdup_printf("%s\n%s", a->path, b->path), 0, NULL, NULL) : NULL;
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
