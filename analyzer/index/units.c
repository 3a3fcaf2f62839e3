#include "analyzer/index/units.h"

#include "analyzer/index/lenders.h"
#include "analyzer/project/target.h"
#include "db/base/paths.h"

#include <string.h>

typedef struct {
    const Project *project;
    FileTree *tree;
    const IndexOptions *options;
    FlagCleaner *cleaner;
    GPtrArray *units;
    FlagEdits *edits; /* the cleaner's; empty but while a unit's flags are cleaned */
} Listing;

typedef struct {
    const IndexOptions *options;
    const char *path;
} Source;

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

static bool is_left_out(const Listing *listing, const char *path)
{
    const IndexOptions *options = listing->options;
    if (file_tree_removes(listing->tree, path))
        return true;
    return options->is_excluded && options->is_excluded(path, options->data);
}

static bool removes_flag(const char *flag, void *data)
{
    const Source *source = data;
    const IndexOptions *options = source->options;
    return options->removes_flag && options->removes_flag(source->path, flag, options->data);
}

/* `source` is the command's own file, or one that borrows the command. */
static void add_unit(const Listing *listing, const CompileCommand *command, const char *source)
{
    const char *root = project_root(listing->project);
    g_autofree char *path = path_stored(root, source);
    if (is_left_out(listing, path))
        return;
    Language language = language_of_file(source);
    const IndexOptions *options = listing->options;
    g_auto(GStrv) added = options->added_flags ? options->added_flags(path, options->data) : NULL;
    *listing->edits = (FlagEdits){(const char *const *)added, removes_flag, &(Source){options, path}};
    g_autoptr(Flags) flags = g_str_equal(source, command->file) || language == language_of_file(command->file)
                                 ? flags_clean(listing->cleaner, command)
                                 : flags_translate(listing->cleaner, command, language);
    *listing->edits = (FlagEdits){0};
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
    if (unit->target && flags_are_of_shared_target(flags, unit->target))
        unit->flags_digest |= FLAGS_OF_SHARED_TARGET;
    unit->flags = g_steal_pointer(&flags);
    g_ptr_array_add(listing->units, unit);
}

/* The project's commands, with each source where the overlay's links lead. `copies` owns those that differ.
 */
static GPtrArray *list_commands(const Listing *listing, GPtrArray *copies)
{
    GPtrArray *commands = g_ptr_array_new();
    g_ptr_array_extend(commands, (GPtrArray *)project_commands(listing->project), NULL, NULL);
    for (guint i = 0; !overlay_is_empty(listing->options->overlay) && i < commands->len; i++) {
        CompileCommand *copy = compile_command_in_tree(commands->pdata[i], listing->tree);
        if (copy) {
            commands->pdata[i] = copy;
            g_ptr_array_add(copies, copy);
        }
    }
    return commands;
}

static void add_borrowers(const Listing *listing, const GPtrArray *own_commands, const GPtrArray *borrowers)
{
    g_autoptr(Lenders) lenders = lenders_new(own_commands, listing->cleaner);
    for (guint i = 0; i < borrowers->len; i++) {
        const Borrower *borrower = borrowers->pdata[i];
        g_auto(Resolved) place = file_tree_find(listing->tree, borrower->path);
        if (!S_ISREG(place.status.st_mode) || !language_is_analysed(language_of_file(place.real)))
            continue;
        g_autofree char *like =
            borrower->like ? path_absolute(project_root(listing->project), borrower->like) : NULL;
        g_autoptr(GPtrArray) commands = lenders_find(lenders, place.real, like);
        for (guint k = 0; k < commands->len; k++)
            add_unit(listing, commands->pdata[k], place.real);
    }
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

GPtrArray *units_list(const Project *project, FileTree *tree, const IndexOptions *options,
                      guint64 *project_digest)
{
    FlagEdits edits = {0};
    g_autoptr(FlagCleaner) cleaner = flag_cleaner_new(&edits, tree);
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    Listing listing = {project, tree, options, cleaner, all, &edits};
    g_autoptr(GPtrArray) copies = compile_commands_new();
    g_autoptr(GPtrArray) commands = list_commands(&listing, copies);
    for (guint i = 0; i < commands->len; i++)
        add_unit(&listing, commands->pdata[i], ((const CompileCommand *)commands->pdata[i])->file);
    if (options->borrowers && options->borrowers->len > 0)
        add_borrowers(&listing, commands, options->borrowers);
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
