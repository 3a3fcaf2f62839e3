/* An indexing under an overlay against one of the real tree, for random pairs of trees. */
#include "analyzer/index/index.h"
#include "analyzer/index/manifest.h"
#include "db/base/file_tree.h"
#include "db/base/paths.h"
#include "tests/support/scratch.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#define PARSED_PAIRS 10
#define RESOLVED_PAIRS 200

/* A folder comes before what is in it. */
static const char *const paths[] = {"a.h", "b.h",     "d",       "d/a.h", "d/b.h", "d/e",     "d/e/a.h",
                                    "inc", "inc/a.h", "inc/c.h", "l",     "l/a.h", "forced.h"};
static const char *const targets[] = {"a.h", "../a.h", "d", "d/e", "../inc", "e/a.h", "l", "..", "none"};
static const char *const spellings[] = {"a.h",      "b.h",         "c.h",      "d",        "d/a.h",
                                        "d/../a.h", "d/e/../b.h",  "d/e/a.h",  "d//./a.h", "inc/../b.h",
                                        "l/a.h",    "l/../a.h",    "l/e/a.h",  "inc/a.h",  "a.h/",
                                        "d/e",      "d/e/../../l", "l/../inc", "forced.h"};
static const char *const texts[] = {
    "", "DEFINE(plain);\n", "#pragma once\nDEFINE(once);\n",
    "#pragma once\nDEFINE(outer);\n#if __has_include(\"../b.h\")\nDEFINE(sees);\n#endif\n"};

/* A tree is an overlay with no absent entry. */
static bool has_file_above(const Overlay *tree, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return !g_str_equal(folder, ".") && (overlay_find(tree, folder) || has_file_above(tree, folder));
}

static OverlayEntry random_entry(GRand *random, const char *path)
{
    int roll = g_rand_int_range(random, 0, 10);
    if (roll < (strchr(path, '.') ? 3 : 7))
        return (OverlayEntry){OVERLAY_ABSENT, NULL};
    bool is_link = roll >= 8;
    const char *text = is_link ? targets[g_rand_int_range(random, 0, G_N_ELEMENTS(targets))]
                               : texts[g_rand_int_range(random, 0, G_N_ELEMENTS(texts))];
    return (OverlayEntry){is_link ? OVERLAY_LINK : OVERLAY_FILE, g_bytes_new_static(text, strlen(text))};
}

static OverlayEntry copy_of(const OverlayEntry *entry)
{
    return entry ? (OverlayEntry){entry->kind, g_bytes_ref(entry->content)}
                 : (OverlayEntry){OVERLAY_ABSENT, NULL};
}

/* About half of it is as in `like`, which may be NULL. */
static Overlay *random_tree(GRand *random, const Overlay *like)
{
    Overlay *tree = overlay_new();
    for (guint i = 0; i < G_N_ELEMENTS(paths); i++) {
        if (has_file_above(tree, paths[i]))
            continue;
        OverlayEntry entry = like && g_rand_boolean(random) ? copy_of(overlay_find(like, paths[i]))
                                                            : random_entry(random, paths[i]);
        if (entry.kind != OVERLAY_ABSENT)
            overlay_put(tree, paths[i], entry);
    }
    return tree;
}

static Overlay *difference(const Overlay *disk, const Overlay *tree)
{
    Overlay *overlay = overlay_new();
    for (guint i = 0; i < G_N_ELEMENTS(paths); i++) {
        const OverlayEntry *had = overlay_find(disk, paths[i]);
        const OverlayEntry *has = overlay_find(tree, paths[i]);
        if (had && has ? had->kind != has->kind || !g_bytes_equal(had->content, has->content) : had != has)
            overlay_put(overlay, paths[i], copy_of(has));
    }
    return overlay;
}

static void remove_path(const char *path)
{
    g_autoptr(GDir) listing = g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(path, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        remove_path(inner);
    }
    g_remove(path);
}

static void check_out(const Overlay *tree)
{
    for (guint i = 0; i < G_N_ELEMENTS(paths); i++)
        remove_path(paths[i]);
    for (guint i = 0; i < G_N_ELEMENTS(paths); i++) {
        const OverlayEntry *entry = overlay_find(tree, paths[i]);
        if (!entry)
            continue;
        g_autofree char *text =
            g_strndup(g_bytes_get_data(entry->content, NULL), g_bytes_get_size(entry->content));
        write_file(paths[i], text ? text : "");
        if (entry->kind == OVERLAY_LINK)
            assert_false(g_remove(paths[i]) || symlink(text, paths[i]));
    }
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Takes `names` and `content`, which may be NULL. */
static void describe(GString *text, const char *real, mode_t mode, GPtrArray *names, GBytes *content)
{
    gsize size = content ? g_bytes_get_size(content) : 0;
    g_string_append_printf(text, "%s %o:", mode ? real : "", mode & S_IFMT);
    if (size > 0)
        g_string_append_len(text, g_bytes_get_data(content, NULL), (gssize)size);
    if (names)
        g_ptr_array_sort(names, compare_names);
    for (guint i = 0; names && i < names->len; i++)
        g_string_append_printf(text, " %s", (const char *)names->pdata[i]);
    g_string_append_c(text, '\n');
    g_clear_pointer(&names, g_ptr_array_unref);
    g_clear_pointer(&content, g_bytes_unref);
}

static GString *ask_tree(const char *root, const Overlay *overlay)
{
    g_autoptr(FileTree) tree = file_tree_new(root, overlay);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_auto(Resolved) end = file_tree_find(tree, spellings[i]);
        describe(text, end.real, end.status.st_mode, file_tree_list(tree, spellings[i]),
                 file_tree_read(tree, spellings[i]));
    }
    return text;
}

static GString *ask_system(void)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < G_N_ELEMENTS(spellings); i++) {
        struct stat status;
        g_autofree char *real = path_real(NULL, spellings[i]);
        g_autoptr(GDir) listing = g_dir_open(spellings[i], 0, NULL);
        GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
        for (const char *name; listing && (name = g_dir_read_name(listing));)
            g_ptr_array_add(names, g_strdup(name));
        char *content = NULL;
        gsize size = 0;
        g_file_get_contents(spellings[i], &content, &size, NULL);
        describe(text, real, stat(spellings[i], &status) == 0 ? status.st_mode : 0, names,
                 g_bytes_new_take(content, size));
    }
    return text;
}

/* Deep enough that no link leads to a folder that others write to. The caller frees the root. */
static char *enter_project(void)
{
    assert_false(g_mkdir_with_parents("1/2/3/project", 0777) || chdir("1/2/3/project"));
    return path_real(NULL, ".");
}

TEST(paths_lead_where_they_do_in_a_checkout)
{
    g_autofree char *root = enter_project();
    for (guint32 seed = 0; seed < RESOLVED_PAIRS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(Overlay) disk = random_tree(random, NULL);
        g_autoptr(Overlay) tree = random_tree(random, disk);
        g_autoptr(Overlay) overlay = difference(disk, tree);
        check_out(disk);
        g_autoptr(GString) overlaid = ask_tree(root, overlay);
        check_out(tree);
        g_autoptr(GString) plain = ask_tree(root, NULL);
        g_autoptr(GString) real = ask_system();
        assert_string_equal(overlaid->str, real->str);
        assert_string_equal(plain->str, real->str);
    }
}

/* Each inclusion that is found, and each text that it brings, defines a function of its own. */
static void write_source(void)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < G_N_ELEMENTS(spellings); i++)
        g_string_append_printf(text, "#if __has_include(\"%s\")\nDEFINE(found);\n#include \"%s\"\n#endif\n",
                               spellings[i], spellings[i]);
    write_file("main.c", text->str);
}

typedef struct {
    guint parsed;
    guint64 digest; /* of the facts, the problems and the flags */
} Indexed;

static Indexed index_into(Store *store, const Overlay *overlay)
{
    const char *const *flags =
        WORDS("-Id/e", "-Iinc", "-Il", "-includeforced.h", "-DJOIN(a, b)=a##b", "-DNAME(a, b)=JOIN(a, b)",
              "-DDEFINE(a)=void NAME(a, __COUNTER__)(void) {}");
    g_autoptr(Project) project = project_from_files(WORDS("main.c"), flags, NULL);
    IndexReport report;
    assert_true(
        index_update(store, project, &(IndexOptions){.overlay = overlay, .worker = WORKER}, &report, NULL));
    assert_int_equal(report.usable, 1);
    return (Indexed){report.parsed, store_flags_digest(store)};
}

static void compare_indexings(const char *root, const Overlay *disk, const Overlay *tree)
{
    g_autoptr(Overlay) overlay = difference(disk, tree);
    g_autoptr(Store) store = store_open("../facts.db", STORE_UPDATE, NULL);
    check_out(disk);
    Indexed overlaid = index_into(store, overlay);
    assert_int_equal(index_into(store, overlay).parsed, 0);
    g_autoptr(GBytes) manifest = manifest_new(store, root, overlay, NULL, 0);
    assert_null(manifest_first_change(manifest, store, root, overlay, NULL, NULL));

    check_out(tree);
    assert_null(manifest_first_change(manifest, store, root, NULL, NULL, NULL));
    assert_int_equal(index_into(store, NULL).parsed, 0);
    g_remove("../cold.db");
    g_autoptr(Store) cold = store_open("../cold.db", STORE_UPDATE, NULL);
    assert_int_equal(index_into(cold, NULL).digest, overlaid.digest);
    g_autoptr(GBytes) real = manifest_new(cold, root, NULL, NULL, 0);
    assert_true(g_bytes_equal(real, manifest));
}

TEST(a_parse_gives_and_records_what_it_does_in_a_checkout)
{
    g_autofree char *root = enter_project();
    write_source();
    for (guint32 seed = 0; seed < PARSED_PAIRS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(Overlay) disk = random_tree(random, NULL);
        g_autoptr(Overlay) tree = random_tree(random, disk);
        compare_indexings(root, disk, tree);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(paths_lead_where_they_do_in_a_checkout),
        IN_SCRATCH(a_parse_gives_and_records_what_it_does_in_a_checkout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
