#include "analyzer/project/compile_db.h"
#include "analyzer/project/project.h"
#include "tests/support/scratch.h"

#include <string.h>
#include <unistd.h>

static const CompileCommand *first_command(const Project *project)
{
    assert_non_null(project);
    return project_commands(project)->pdata[0];
}

static void write_database(const char *path, const char *directory, const char *file)
{
    g_autofree char *text =
        g_strdup_printf("[{\"directory\": \"%s\", \"file\": \"%s\", \"command\": \"cc\"}]", directory, file);
    write_file(path, text);
}

static void assert_root(const char *scratch, const char *where, const char *expected)
{
    g_autoptr(Project) project = project_open(where, NULL);
    assert_non_null(project);
    assert_string_equal(project_root(project) + strlen(scratch), expected);
}

static void assert_refused(const char *text, const char *part)
{
    write_file("compile_commands.json", text);
    GError *error = NULL;
    assert_null(project_open(".", &error));
    assert_fails_with(&error, part);
}

TEST(a_command_is_split_as_a_shell_would)
{
    write_file("build/compile_commands.json",
               "\xef\xbb\xbf[{\"directory\": \".\", \"file\": \"../a b.c\",\r\n"
               "\"command\": \"cc '-DA=x y' -DB=\\\\\\\"caf\xe9\\\\\\\" \\\"../a b.c\\\"\"}]");
    g_autoptr(Project) project = project_open(NULL, NULL);
    const CompileCommand *command = first_command(project);
    assert_true(g_strv_equal((const char *const *)command->words,
                             WORDS("cc", "-DA=x y", "-DB=\"caf\xe9\"", "../a b.c")));
    assert_string_equal(command->file + strlen(*state), "/a b.c");
}

TEST(a_wrong_database_names_its_fault)
{
    assert_refused("[\n{\"directory\": ", "compile_commands.json:2:");
    assert_refused("", "not valid JSON");
    assert_refused("{}", "must hold an array");
    assert_refused("[]", "has no commands");
    assert_refused("[{\"directory\": \".\"}]", "entry 1: it needs a \"file\"");
    assert_refused("[{\"directory\": \".\", \"file\": \"a.c\"}]", "it needs a \"command\"");
    assert_refused("[{\"directory\": \".\", \"file\": \"a.c\", \"arguments\": [\"cc\", 1]}]", "argument 2");
    assert_refused("[{\"directory\": \".\", \"file\": \"a.c\", \"command\": \"cc 'a\"}]",
                   "a quote is not closed");
}

TEST(no_database_says_how_to_get_one)
{
    GError *error = NULL;
    assert_null(project_open(NULL, &error));
    assert_fails_with(&error, "bear -- make");
    assert_null(project_open("biuld", &error));
    assert_fails_with(&error, "biuld, which does not exist");
}

TEST(the_search_goes_up_to_the_git_top_level)
{
    write_file("we[i]rd/.git/HEAD", "");
    write_file("we[i]rd/src/deep/a.c", "");
    write_database("we[i]rd/out/build/debug/compile_commands.json", ".", "../../../src/deep/a.c");
    assert_int_equal(chdir("we[i]rd/src/deep"), 0);
    assert_root(*state, NULL, "/we[i]rd");
}

TEST(without_git_the_root_holds_the_sources)
{
    write_database("a/compile_commands.json", ".", "src/a.c");
    assert_root(*state, "a", "/a");
    write_database("b/build/compile_commands.json", ".", "../src/a.c");
    assert_root(*state, "b/build", "/b");
    write_database("far/away/build/compile_commands.json", ".", "../../../c/a.c");
    assert_root(*state, "far/away/build", "/c");

    write_database("d/build/compile_commands.json", ".", "unity.c");
    write_file("d/source/CMakeLists.txt", "");
    write_file("d/build/CMakeCache.txt", "#\nCMAKE_HOME_DIRECTORY:INTERNAL=../source\n");
    assert_root(*state, "d/build", "/d/source");
}

TEST(a_linked_database_is_read_where_it_lies)
{
    write_database("build/compile_commands.json", ".", "a.c");
    assert_int_equal(symlink("build/compile_commands.json", "compile_commands.json"), 0);
    g_autoptr(Project) project = project_open(NULL, NULL);
    assert_string_equal(first_command(project)->file + strlen(*state), "/build/a.c");
}

TEST(compile_flags_apply_to_every_source_below)
{
    write_file("compile_flags.txt", "-I\r\nmy dir\r\n\r\n");
    write_file("src/a.cc", "");
    write_file("src/a.h", "");
    write_file(".hidden/b.c", "");
    g_autoptr(Project) project = project_open(NULL, NULL);
    assert_true(
        g_strv_equal((const char *const *)first_command(project)->words, WORDS("cc", "-I", "my dir")));
    assert_int_equal(project_commands(project)->len, 1);
}

TEST(named_files_must_exist)
{
    GError *error = NULL;
    assert_null(project_from_files(WORDS("none.c"), WORDS("-DA"), &error));
    assert_fails_with(&error, "none.c does not exist");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_command_is_split_as_a_shell_would),
        IN_SCRATCH(a_wrong_database_names_its_fault),
        IN_SCRATCH(no_database_says_how_to_get_one),
        IN_SCRATCH(the_search_goes_up_to_the_git_top_level),
        IN_SCRATCH(without_git_the_root_holds_the_sources),
        IN_SCRATCH(a_linked_database_is_read_where_it_lies),
        IN_SCRATCH(compile_flags_apply_to_every_source_below),
        IN_SCRATCH(named_files_must_exist),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
