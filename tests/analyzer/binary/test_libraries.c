/* Real shared objects, built from objects/: their facts, what they need, and the exits in their imports.
 */
#include "analyzer/binary/elf.h"
#include "db/facts/facts.h"
#include "rules/models/imports.h"
#include "rules/models/linker_name.h"
#include "tests/support/testing.h"

#include <elf.h>
#include <glib/gstdio.h>

#define SCRATCH "scratch.so"

/* `names` are separated by spaces. */
static GPtrArray *try_read(const char *names, GPtrArray *warnings, GError **error)
{
    g_auto(GStrv) words = g_strsplit(names, " ", -1);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (char **word = words; *word; word++)
        g_ptr_array_add(paths, g_canonicalize_filename(*word, FIXTURES));
    g_autoptr(GPtrArray) ignored = g_ptr_array_new_with_free_func(g_free);
    return libraries_read(paths, FIXTURES, warnings ? warnings : ignored, error);
}

static GPtrArray *read_all(const char *names)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *libraries = try_read(names, warnings, NULL);
    assert_non_null(libraries);
    assert_int_equal(warnings->len, 0);
    return libraries;
}

/* What the first library exports, as "NAME=FLAGS ...": function, strong, self-imported, versioned. */
static void assert_exports(const char *name, const char *expected)
{
    g_autoptr(GPtrArray) libraries = read_all(name);
    const GPtrArray *exports = ((const Library *)libraries->pdata[0])->exports;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < exports->len; i++) {
        const LibraryExport *export = exports->pdata[i];
        g_string_append_printf(text, "%s%s=%s%s%s%s", i ? " " : "", export->name,
                               export->is_function ? "f" : "", export->is_strong ? "s" : "",
                               export->is_self_imported ? "i" : "", export->version ? "v" : "");
    }
    assert_string_equal(text->str, expected);
}

static void exports_carry_their_binding(void **state)
{
    (void)state;
    assert_exports("deps/libcompiler.so",
                   "check=fsi compile=fs compiler_level=s protected_step=fs weak_hook=fi");
    assert_exports("libsymbolic.so", "check=fs compile=fs compiler_level=s protected_step=fs weak_hook=f");
    assert_exports("libversioned.so",
                   "check=fsiv compile=fsv compiler_level=sv protected_step=fsv weak_hook=fiv");
}

static void needed_objects_are_found_once(void **state)
{
    (void)state;
    g_autoptr(GPtrArray) libraries = read_all("libdriver.so deps/../libdriver.so");
    const Library *driver = libraries->pdata[0];
    const Library *compiler = libraries->pdata[1];
    const Library *libc = libraries->pdata[2];
    assert_true(driver->is_named && !compiler->is_named && !compiler->is_system && libc->is_system);
    assert_string_equal(compiler->path, "deps/libcompiler.so");
    assert_ptr_equal(driver->needed->pdata[0], compiler);
    assert_ptr_equal(compiler->needed->pdata[0], libc);
}

static void assert_warns(const char *names, const char *start)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_unref(try_read(names, warnings, NULL));
    assert_int_equal(warnings->len, 1);
    assert_true(g_str_has_prefix(warnings->pdata[0], start));
}

static void the_search_follows_the_dynamic_linker(void **state)
{
    (void)state;
    g_ptr_array_unref(read_all("librpath.so")); /* DT_RPATH is inherited, and DT_RUNPATH is not */
    assert_warns("librunpath.so", "deps/libmiddle.so needs libcompiler.so");
    assert_warns("liblost.so", "liblost.so needs libcompiler.so");
    g_ptr_array_unref(read_all("liblost.so deps/libcompiler.so"));
    g_setenv("LD_LIBRARY_PATH", FIXTURES "/deps", true);
    g_ptr_array_unref(read_all("liblost.so"));
    g_unsetenv("LD_LIBRARY_PATH");
}

static void write_scratch(const char *data, gsize size)
{
    g_remove(FIXTURES "/" SCRATCH); /* replacing a file would wait for the disk */
    assert_true(g_file_set_contents(FIXTURES "/" SCRATCH, data, (gssize)size, NULL));
}

static void assert_refused(const char *names, const char *message)
{
    g_autoptr(GError) error = NULL;
    assert_null(try_read(names, NULL, &error));
    if (!strstr(error->message, message))
        fail_msg("\"%s\" lacks \"%s\"", error->message, message);
}

static void foreign_files_are_named_for_what_they_are(void **state)
{
    (void)state;
    static const char *const files[][2] = {
        {"", "it is empty"},
        {"!<arch>\n", "a static archive"},
        {"MZ\x90", "a Windows binary"},
        {"/* GNU ld script */", "a linker script"},
        {"hello", SCRATCH " is not an ELF shared object"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(files); i++) {
        write_scratch(files[i][0], strlen(files[i][0]));
        assert_refused(SCRATCH, files[i][1]);
    }
    assert_refused("missing.so", "No such file");
    assert_refused("deps", "not a regular file");
    assert_refused("binary_libraries", "it is a program");
}

static char *read_fixture(const char *name, gsize *size)
{
    g_autofree char *path = g_build_filename(FIXTURES, name, NULL);
    char *data = NULL;
    assert_true(g_file_get_contents(path, &data, size, NULL));
    return data;
}

static void truncated_and_mismatched_objects_are_refused(void **state)
{
    (void)state;
    gsize size = 0;
    g_autofree char *data = read_fixture("libversioned.so", &size);
    for (gsize length = size - 1; length >= SELFMAG; length = length * 3 / 4) {
        write_scratch(data, length);
        assert_refused(SCRATCH, "is truncated");
    }
    data[offsetof(Elf64_Ehdr, e_machine)] ^= 1;
    write_scratch(data, size);
    assert_refused("libdriver.so " SCRATCH, "built for another processor");
}

static void a_damaged_object_is_read_or_refused_by_name(void **state)
{
    (void)state;
    gsize size = 0;
    g_autofree char *original = read_fixture("libversioned.so", &size);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 300; round++) {
        g_autofree char *data = g_memdup2(original, size);
        for (int i = 0; i < 8;
             i++) { /* the dynamic tables are at the start, and the section headers at the end */
            gsize offset = g_rand_int_range(random, SELFMAG, 1600);
            data[i % 2 ? offset : size - offset] = (char)g_rand_int(random);
        }
        write_scratch(data, size);
        g_autoptr(GError) error = NULL;
        g_autoptr(GPtrArray) libraries = try_read(SCRATCH, NULL, &error);
        assert_true(libraries ? !error : strstr(error->message, SCRATCH) != NULL);
    }
}

static void imports_show_a_way_to_exit(void **state)
{
    (void)state;
    g_autoptr(Models) models = models_new();
    g_autoptr(GPtrArray) libraries = read_all("libdriver.so librpath.so libfatal.so");
    g_autoptr(Imports) imports = imports_new(libraries, models);
    const ImportedExit *through = imports_find(imports, key_of(0, "driver_build"));
    assert_string_equal(through->library, "libdriver.so");
    assert_string_equal(through->importer, "deps/libcompiler.so");
    assert_string_equal(through->fatal, "exit");
    assert_string_equal(imports_find(imports, key_of(0, "lower"))->fatal, "llvm::report_fatal_error");
    assert_null(imports_find(imports, key_of(0, "quiet_query"))); /* aborts, and never calls what it needs */
    assert_null(imports_find(imports, key_of(0, "compiler_level")));
    assert_null(imports_find(imports, key_of(0, "free")));
    assert_null(imports_find(imports, key_of(0, "printf")));
}

static void the_digest_follows_the_facts(void **state)
{
    (void)state;
    g_autoptr(GPtrArray) first = read_all("libdriver.so");
    g_autoptr(GPtrArray) second = read_all("libdriver.so");
    assert_true(libraries_digest(first) == libraries_digest(second));
    LibraryExport *export = ((Library *)second->pdata[0])->exports->pdata[0];
    export->is_self_imported = true;
    assert_true(libraries_digest(first) != libraries_digest(second));
}

static void plain_linker_names_are_decoded(void **state)
{
    (void)state;
    static const char *const names[][2] = {
        {"exit", "exit"},
        {"_Z5fatalPKc", "fatal"},
        {"_ZSt9terminatev", "std::terminate"},
        {"_ZNK2vm4Heap4sizeEv", "vm::Heap::size"},
        {"_ZN2vm4nameB5cxx11Ev", "vm::name"},
        {"_Z3maxIiET_S0_", "_Z3maxIiET_S0_"},
        {"_ZN2vm4HeapC1Ev", "_ZN2vm4HeapC1Ev"},
        {"_Z99short", "_Z99short"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *name = linker_name_qualified(names[i][0]);
        assert_string_equal(name, names[i][1]);
    }
}

int main(void)
{
    g_unsetenv("LD_LIBRARY_PATH");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exports_carry_their_binding),
        cmocka_unit_test(needed_objects_are_found_once),
        cmocka_unit_test(the_search_follows_the_dynamic_linker),
        cmocka_unit_test(foreign_files_are_named_for_what_they_are),
        cmocka_unit_test(truncated_and_mismatched_objects_are_refused),
        cmocka_unit_test(a_damaged_object_is_read_or_refused_by_name),
        cmocka_unit_test(imports_show_a_way_to_exit),
        cmocka_unit_test(the_digest_follows_the_facts),
        cmocka_unit_test(plain_linker_names_are_decoded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
