#include "analyzer/index/units.h"

#include "analyzer/project/target.h"
#include "db/base/paths.h"

#include <string.h>

typedef struct {
    const Project *project;
    const IndexOptions *options;
    FlagCleaner *cleaner;
    GPtrArray *units;
} Listing;

static void unit_free(void *data)
{
    Unit *unit = data;
    g_free(unit->source);
    g_free(unit->path);
    g_free(unit->target);
    g_free(unit->home);
    flags_free(unit->flags);
    g_free(unit);
}

guint64 unit_identity(const char *path, const char *target, guint64 flags_digest)
{
    return input_digest(path, input_digest(target ? target : "", flags_digest));
}

static bool is_left_out(const IndexOptions *options, const char *path)
{
    const OverlayEntry *entry = overlay_find(options->overlay, path);
    if (entry && entry->kind == OVERLAY_ABSENT)
        return true;
    return options->is_excluded && options->is_excluded(path, options->data);
}

/* `source` is the command's own file, or one that borrows the command. */
static void add_unit(const Listing *listing, const CompileCommand *command, const char *source)
{
    const char *root = project_root(listing->project);
    g_autofree char *path = path_stored(root, source);
    if (is_left_out(listing->options, path))
        return;
    g_autoptr(Flags) flags = flags_clean(listing->cleaner, command);
    if (flags->language == LANGUAGE_NONE)
        return;
    g_autofree char *folder = path_stored(root, command->directory);
    Unit *unit = g_new0(Unit, 1);
    unit->source = g_strdup(source);
    unit->path = g_steal_pointer(&path);
    const char *object = flags->output ? flags->output : command->output;
    unit->target = target_of_object(object, command->link ? command->link : command->file, folder);
    unit->home = unit->target ? target_home(object, command->directory, root) : NULL;
    if (!g_str_equal(source, command->file))
        g_clear_pointer(&flags->link, g_free);
    unit->flags_digest = flags_digest(flags, root);
    unit->flags = g_steal_pointer(&flags);
    g_ptr_array_add(listing->units, unit);
}

/* Higher is nearer: more folders in common, then fewer that are not, then more of the name. */
static gint64 nearness(const char *path, const char *other)
{
    gint64 score = 0;
    for (; *path && *path == *other; path++, other++)
        score = *path == '/' ? (score | 0xffffffff) + 1 : score + 1;
    for (; *other; other++)
        score -= *other == '/' ? 0x10000 : 0;
    return score;
}

/* NULL if `source` has a command of its own, or no file of its language has one. */
static const CompileCommand *find_neighbour(const GPtrArray *commands, const char *source)
{
    const CompileCommand *best = NULL;
    Language language = language_of_file(source);
    for (guint i = 0; i < commands->len; i++) {
        const CompileCommand *command = commands->pdata[i];
        if (g_str_equal(command->file, source))
            return NULL;
        gint64 lead = best ? nearness(source, command->file) - nearness(source, best->file) : 1;
        if ((lead > 0 || (lead == 0 && strcmp(command->file, best->file) < 0)) &&
            language_of_file(command->file) == language)
            best = command;
    }
    return best;
}

static void add_new_file(const Listing *listing, const char *path)
{
    g_autofree char *source = path_absolute(project_root(listing->project), path);
    const Overlay *overlay = listing->options->overlay;
    if (!language_is_analysed(language_of_file(source)) ||
        !(g_file_test(source, G_FILE_TEST_IS_REGULAR) || overlay_content(overlay, path)))
        return;
    const CompileCommand *neighbour = find_neighbour(project_commands(listing->project), source);
    if (neighbour)
        add_unit(listing, neighbour, source);
}

/* Where two builds each have a target of one name, each is called by its folder too. */
static void tell_namesakes_apart(const GPtrArray *units)
{
    g_autoptr(GHashTable) homes = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) shared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < units->len; i++) {
        const Unit *unit = units->pdata[i];
        const char *home = unit->target ? g_hash_table_lookup(homes, unit->target) : NULL;
        if (home && !g_str_equal(home, unit->home))
            g_hash_table_add(shared, g_strdup(unit->target));
        else if (unit->target)
            g_hash_table_insert(homes, unit->target, unit->home);
    }
    for (guint i = 0; i < units->len; i++) {
        Unit *unit = units->pdata[i];
        if (unit->target && g_hash_table_contains(shared, unit->target)) {
            g_autofree char *name = unit->target;
            unit->target = g_build_filename(unit->home, name, NULL);
        }
    }
}

static int compare_units(const void *a, const void *b)
{
    const Unit *left = *(Unit *const *)a;
    const Unit *right = *(Unit *const *)b;
    guint64 first = unit_identity(left->path, left->target, left->flags_digest);
    guint64 second = unit_identity(right->path, right->target, right->flags_digest);
    int order = strcmp(left->path, right->path);
    return order ? order : (first > second) - (first < second);
}

/* By path alone, so that a file stays in its shard, and in that shard's cache, as the project changes. */
static bool is_in_shard(const Unit *unit, const IndexOptions *options)
{
    return options->shard_count == 0 ||
           input_digest(unit->path, 0) % options->shard_count + 1 == options->shard;
}

GPtrArray *units_list(const Project *project, const IndexOptions *options, guint64 *project_digest)
{
    FlagEdits edits = {options->add_flags, options->removes_flag, options->data};
    g_autoptr(FlagCleaner) cleaner = flag_cleaner_new(&edits);
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    Listing listing = {project, options, cleaner, all};
    const GPtrArray *commands = project_commands(project);
    for (guint i = 0; i < commands->len; i++)
        add_unit(&listing, commands->pdata[i], ((const CompileCommand *)commands->pdata[i])->file);
    for (const char *const *path = options->new_files; path && *path; path++)
        add_new_file(&listing, *path);
    tell_namesakes_apart(all);
    g_ptr_array_sort(all, compare_units);

    GPtrArray *units = g_ptr_array_new_with_free_func(unit_free);
    guint64 previous = 0;
    *project_digest = 0;
    for (guint i = 0; i < all->len; i++) {
        Unit *unit = all->pdata[i];
        guint64 identity = unit_identity(unit->path, unit->target, unit->flags_digest);
        *project_digest += identity == previous ? 0 : identity;
        if (identity != previous && is_in_shard(unit, options))
            g_ptr_array_add(units, unit);
        else
            unit_free(unit);
        previous = identity;
    }
    return units;
}
