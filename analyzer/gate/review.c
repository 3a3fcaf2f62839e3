#include "analyzer/gate/review.h"

#include "analyzer/gate/sides.h"
#include "analyzer/gate/unlisted.h"

void review_note(Review *review, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(review->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static char *first_and_more(const char *first, guint count)
{
    return count == 1 ? g_strdup(first) : g_strdup_printf("%s and %u more", first, count - 1);
}

static void note_drafts(Review *review)
{
    if (!review->drafts->len || !review_is_of_commit(review))
        return;
    g_autofree char *files = first_and_more(review->drafts->pdata[0], review->drafts->len);
    review_note(review, "Left out, as untracked: %s. A file that git ignores is read from the disk.", files);
}

static void note_unlisted(Review *review)
{
    g_autoptr(GPtrArray) borrowers = unlisted_in(review->unlisted, review->change->next);
    if (!borrowers->len)
        return;
    g_autofree char *files = first_and_more(((const Borrower *)borrowers->pdata[0])->path, borrowers->len);
    review_note(review, "Not in the compile database, and so given a neighbour's flags: %s.", files);
}

static void note_programs(Review *review, const GPtrArray *programs)
{
    if (!programs->len)
        return;
    g_autofree char *files = first_and_more(programs->pdata[0], programs->len);
    review_note(review, "Not checked, as a program that this build leaves out: %s.", files);
}

Review *review_new(Change *change, Project *project, bool has_named_configuration, GError **error)
{
    g_autoptr(Review) review = g_new0(Review, 1);
    review->change = change;
    review->project = project ? project_share(project) : NULL;
    review->notes = g_ptr_array_new_with_free_func(g_free);
    review->drafts = sides_drafts(change, project, review_is_of_commit(review) && !has_named_configuration);
    g_autoptr(GPtrArray) programs = g_ptr_array_new();
    review->unlisted = project ? unlisted_sources(change, project, programs, error) : g_ptr_array_new();
    if (!review->unlisted)
        return NULL;
    if (!change->base_commit)
        review_note(review,
                    "This is the first commit, so there is no base to compare with: every finding is new.");
    note_drafts(review);
    note_unlisted(review);
    note_programs(review, programs);
    return g_steal_pointer(&review);
}

void review_free(Review *review)
{
    if (!review)
        return;
    change_free(review->change);
    project_free(review->project);
    g_ptr_array_unref(review->drafts);
    g_clear_pointer(&review->unlisted, g_ptr_array_unref);
    g_ptr_array_unref(review->notes);
    g_free(review);
}

bool review_is_of_commit(const Review *review)
{
    return review->change->next != review->change->disk;
}

bool review_leaves_out(const Review *review, const char *path)
{
    const Change *change = review->change;
    return review_is_of_commit(review) && g_hash_table_contains(change->untracked, path) &&
           !g_hash_table_contains(change->next->files, path);
}

const char *review_find_changed(const Review *review, FileKind kind)
{
    const GPtrArray *paths = review->change->paths;
    for (guint i = 0; i < paths->len; i++)
        if (file_kind(paths->pdata[i]) == kind)
            return paths->pdata[i];
    return NULL;
}
