#include "analyzer/index/index.h"
#include "analyzer/index/manifest.h"
#include "tests/support/scratch.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

/* Of a.c, which includes a.h and tests for maybe.h, and of gone.c, which has failed. */
static GBytes *index_sources(const char *root, const char *const *more)
{
    write_file("a.c", "#include \"a.h\"\n#if __has_include(\"maybe.h\")\n#endif\n");
    write_file("a.h", "int a;");
    write_file("gone.c", "");
    g_autoptr(Project) project = project_from_files(WORDS("a.c", "gone.c"), WORDS("-I."), NULL);
    g_remove("gone.c");
    g_autoptr(Store) store = store_open("facts.db", STORE_UPDATE, NULL);
    IndexReport report;
    assert_true(index_update(store, project, &(IndexOptions){.worker = WORKER}, &report, NULL));
    return manifest_new(store, root, NULL, more, 0);
}

static bool is_named(const char *path, void *name)
{
    return g_str_equal(path, name);
}

/* `only` is the one file that counts, or NULL. `expected` is "" for no change. */
static void assert_change(GBytes *manifest, const Overlay *overlay, const char *only, const char *expected)
{
    g_autofree char *root = g_get_current_dir();
    g_autoptr(Store) store = store_open("facts.db", STORE_READ, NULL);
    g_autofree char *path =
        manifest_first_change(manifest, store, root, overlay, only ? is_named : NULL, (void *)only);
    assert_string_equal(path ? path : "", expected);
}

TEST(a_changed_content_is_named_before_a_changed_probe)
{
    g_autoptr(GBytes) manifest = index_sources(*state, NULL);
    write_file("unread.h", "");
    assert_change(manifest, NULL, NULL, "");
    write_file("maybe.h", "");
    assert_change(manifest, NULL, NULL, "maybe.h");
    write_file("a.h", "int b;");
    assert_change(manifest, NULL, NULL, "a.h");

    g_autoptr(Overlay) overlay = overlay_new();
    overlay_put(overlay, "a.h", (OverlayEntry){OVERLAY_FILE, g_bytes_new_static("int a;", strlen("int a;"))});
    overlay_put(overlay, "maybe.h", (OverlayEntry){OVERLAY_ABSENT, NULL});
    assert_change(manifest, overlay, NULL, "");
}

TEST(only_the_contents_that_count_are_asked)
{
    g_autoptr(GBytes) manifest = index_sources(*state, NULL);
    write_file("maybe.h", "");
    write_file("a.h", "int b;");
    assert_change(manifest, NULL, "a.c", "");
    assert_change(manifest, NULL, "maybe.h", "");
    assert_change(manifest, NULL, "a.h", "a.h");
}

TEST(a_failed_source_and_further_paths_count)
{
    write_file("settings", "one");
    assert_int_equal(symlink("settings", "link"), 0);
    g_autoptr(GBytes) manifest = index_sources(*state, WORDS("link", "missing"));
    assert_change(manifest, NULL, NULL, "");
    write_file("settings", "two");
    assert_change(manifest, NULL, NULL, "settings");
    write_file("missing", "");
    assert_change(manifest, NULL, NULL, "missing");
    write_file("gone.c", "");
    assert_change(manifest, NULL, NULL, "gone.c");
}

TEST(damaged_bytes_are_a_change)
{
    g_autoptr(GBytes) manifest = index_sources(*state, NULL);
    gsize size = g_bytes_get_size(manifest);
    const gsize places[] = {0, 1, 8, size / 2, size - 1};
    for (guint i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autoptr(GBytes) cut = g_bytes_new_from_bytes(manifest, 0, places[i]);
        assert_change(cut, NULL, NULL, ".");
        guint8 *data = g_memdup2(g_bytes_get_data(manifest, NULL), size);
        data[places[i]] ^= 1;
        g_autoptr(GBytes) flipped = g_bytes_new_take(data, size);
        assert_change(flipped, NULL, NULL, ".");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_changed_content_is_named_before_a_changed_probe),
        IN_SCRATCH(only_the_contents_that_count_are_asked),
        IN_SCRATCH(a_failed_source_and_further_paths_count),
        IN_SCRATCH(damaged_bytes_are_a_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
