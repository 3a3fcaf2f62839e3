/* The indexer's options that no command line reaches. tests/e2e has the rest. */
#include "analyzer/index/index.h"
#include "tests/support/scratch.h"

#include <string.h>
#include <sys/stat.h>

typedef struct {
    IndexReport report;
    Results *units;
    GString *order;
    GError *error;
} Run;

static void run_clear(Run *run)
{
    results_free(run->units);
    g_string_free(run->order, true);
    g_clear_error(&run->error);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static void note_progress(guint done, G_GNUC_UNUSED guint total, const char *path, void *order)
{
    if (done > 0)
        g_string_append_printf(order, "%s ", path);
}

static Run index_files(const char *const *files, IndexOptions options)
{
    Run run = {.units = results_new(), .order = g_string_new(NULL)};
    options.worker = options.worker ? options.worker : WORKER;
    options.jobs = 1;
    options.progress = note_progress;
    options.data = run.order;
    g_autoptr(Project) project = project_from_files(files, WORDS("-I."), NULL);
    g_autoptr(Store) store = store_open("facts.db", STORE_UPDATE, NULL);
    if (index_update(store, project, &options, &run.report, &run.error))
        assert_true(store_describe_units(store, run.units, NULL));
    return run;
}

static void assert_only_problem(const Run *run, ProblemKind kind, const char *file, const char *cause)
{
    assert_int_equal(run->units->problems->len, 1);
    const UnitProblem *problem = run->units->problems->pdata[0];
    assert_int_equal(problem->kind, kind);
    assert_string_equal(problem->file, file);
    assert_holds(problem->cause, cause);
}

/* Opening a pipe that nobody writes to never returns. */
static void write_hanging_unit(const char *path)
{
    assert_int_equal(mkfifo("pipe.h", 0666), 0);
    write_file(path, "#include \"pipe.h\"\n");
}

TEST(a_hung_worker_costs_one_unit)
{
    write_hanging_unit("a.c");
    write_file("b.c", "int b;");
    g_auto(Run) run = index_files(WORDS("a.c", "b.c"), (IndexOptions){.unit_seconds = 3});
    assert_only_problem(&run, UNIT_FAILED, "a.c", "more than 3 s");
    assert_int_equal(run.report.usable, 1);
}

TEST(a_worker_past_its_memory_cap_costs_one_unit)
{
    write_file("a.c",
               "#define D(x) x x x x x x x x x x\nint a[] = {D(D(D(D(D(D(D(D(D(D(0 COMMA))))))))))};\n");
    write_file("b.c", "int b;");
    g_auto(Run) run = index_files(WORDS("a.c", "b.c"), (IndexOptions){.unit_megabytes = 400});
    assert_only_problem(&run, UNIT_FAILED, "a.c", "more than 400 MiB");
    assert_int_equal(run.report.usable, 1);
}

TEST(a_spent_budget_keeps_what_is_done)
{
    write_hanging_unit("a.c");
    write_file("b.c", "int b;");
    IndexOptions options = {.budget_seconds = 3, .changed_files = WORDS("b.c")};
    g_auto(Run) first = index_files(WORDS("a.c", "b.c"), options);
    assert_only_problem(&first, UNIT_UNCHECKED, "a.c", "");
    write_file("a.c", "int a;");
    g_auto(Run) second = index_files(WORDS("a.c", "b.c"), options);
    assert_string_equal(second.order->str, "a.c ");
}

TEST(under_a_budget_the_first_units_wait_for_no_precompiled_header)
{
    const char *const *files = WORDS("a.cc", "b.cc", "c.cc", "d.cc", "e.cc");
    g_autofree char *heavy = g_strnfill(1000000, '\n');
    g_autofree char *header = g_strconcat("#pragma once\n", heavy, NULL);
    write_file("all.h", header);
    for (guint i = 0; files[i]; i++)
        write_file(files[i], "#include \"all.h\"\n");
    IndexOptions options = {.budget_seconds = 600};
    g_auto(Run) cold = index_files(files, options);
    assert_int_equal(cold.report.with_pch, 4);
    write_file("a.cc", "#include \"all.h\"\nint a;\n");
    g_auto(Run) warm = index_files(files, options);
    assert_int_equal(warm.report.with_pch, 1);
}

TEST(the_most_relevant_units_come_first)
{
    const char *const *files = WORDS("far/a.c", "lib/near.c", "far/user.c", "lib/pool.c", "far/edited/z.c");
    for (const char *const *file = files; *file; file++)
        write_file(*file, strstr(*file, "user") || strstr(*file, "pool") ? "#include <lib/pool.h>\n" : "");
    write_file("lib/pool.h", "");
    g_auto(Run) run =
        index_files(files, (IndexOptions){.changed_files = WORDS("lib/pool.h", "far/edited/z.c")});
    assert_string_equal(run.order->str, "far/edited/z.c lib/pool.c far/user.c lib/near.c far/a.c ");
}

TEST(an_overlay_stands_for_the_file_until_it_is_gone)
{
    write_file("a.c", "#include \"a.h\"\n");
    write_file("a.h", "");
    g_autoptr(Overlay) overlay = overlay_new();
    overlay_put(overlay, "a.h",
                (OverlayEntry){OVERLAY_FILE, g_bytes_new_static("#error staged", strlen("#error staged"))});
    g_auto(Run) staged = index_files(WORDS("a.c"), (IndexOptions){.overlay = overlay});
    assert_only_problem(&staged, UNIT_INCOMPLETE, "a.c", "a.h:1: staged");
    g_auto(Run) again = index_files(WORDS("a.c"), (IndexOptions){.overlay = overlay});
    assert_int_equal(again.report.parsed, 0);
    g_auto(Run) plain = index_files(WORDS("a.c"), (IndexOptions){0});
    assert_int_equal(plain.units->problems->len, 0);
}

TEST(a_full_cache_takes_no_more_headers)
{
    const char *const *files = WORDS("a.cc", "b.cc", "c.cc", "d.cc", "e.cc", "f.cc");
    g_autofree char *heavy = g_strnfill(1000000, '\n');
    g_autofree char *header = g_strconcat("#pragma once\n#include <vector>\n", heavy, NULL);
    write_file("one.h", header);
    write_file("two.h", header);
    for (guint i = 0; files[i]; i++)
        write_file(files[i], i < 3 ? "#include \"one.h\"\n" : "#include \"two.h\"\n");
    g_auto(Run) run = index_files(files, (IndexOptions){.cache_megabytes = 1});
    assert_int_equal(run.report.pch_built, 1);
    assert_int_equal(run.report.usable, 6);
}

TEST(a_worker_that_cannot_serve_is_an_error_not_a_failed_unit)
{
    write_file("a.c", "");
    g_auto(Run) missing = index_files(WORDS("a.c"), (IndexOptions){.worker = "./none"});
    assert_fails_with(&missing.error, "cannot start a worker");
    write_file("broken", "#!/bin/sh\nexit 127\n");
    g_auto(Run) broken = index_files(WORDS("a.c"), (IndexOptions){.worker = "./broken"});
    assert_fails_with(&broken.error, "does not start");
    write_file("other", "#!/bin/sh\nprintf '\\0\\0\\0\\0' >&0\nexec sleep 60\n");
    g_auto(Run) other = index_files(WORDS("a.c"), (IndexOptions){.worker = "./other"});
    assert_fails_with(&other.error, "another build");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_hung_worker_costs_one_unit),
        IN_SCRATCH(a_worker_past_its_memory_cap_costs_one_unit),
        IN_SCRATCH(a_spent_budget_keeps_what_is_done),
        IN_SCRATCH(under_a_budget_the_first_units_wait_for_no_precompiled_header),
        IN_SCRATCH(the_most_relevant_units_come_first),
        IN_SCRATCH(an_overlay_stands_for_the_file_until_it_is_gone),
        IN_SCRATCH(a_full_cache_takes_no_more_headers),
        IN_SCRATCH(a_worker_that_cannot_serve_is_an_error_not_a_failed_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
