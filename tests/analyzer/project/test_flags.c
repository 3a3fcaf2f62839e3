#include "analyzer/project/flags.h"
#include "analyzer/project/target.h"
#include "analyzer/project/words.h"
#include "db/facts/record.h"
#include "tests/support/scratch.h"

#include <unistd.h>

static Flags *clean_with(const char *line, const char *file, const FlagEdits *edits)
{
    g_autofree char *here = g_get_current_dir();
    g_autoptr(GPtrArray) commands = compile_commands_new();
    g_ptr_array_add(commands, compile_command_new(here, file, NULL, split_words(line, NULL)));
    g_autoptr(FileTree) tree = file_tree_new(here, NULL);
    g_autoptr(FlagCleaner) cleaner = flag_cleaner_new(edits, tree);
    return flags_clean(cleaner, commands->pdata[0]);
}

static Flags *clean(const char *line, const char *file)
{
    return clean_with(line, file, &(FlagEdits){0});
}

/* What every command of a language gets, or what depends on this machine's GCC. */
static bool is_boilerplate(const char *word)
{
    return g_regex_match_simple("^-(D(__builtin|_BITS|_Float|BOOST)|fgnuc|isystem/exitlint|idirafter/usr)",
                                word, G_REGEX_RAW, 0);
}

/* The working folder is written as a dollar sign. */
static void assert_words(const GPtrArray *words, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < words->len; i++)
        if (!is_boilerplate(words->pdata[i]))
            g_string_append_printf(text, text->len ? " %s" : "%s", (const char *)words->pdata[i]);
    g_autofree char *here = g_get_current_dir();
    g_string_replace(text, here, "$", 0);
    assert_string_equal(text->str, expected);
}

static void assert_cleans(const char *line, const char *file, const char *expected)
{
    g_autoptr(Flags) flags = clean(line, file);
    assert_words(flags->arguments, expected);
    assert_null(flags->trouble);
}

static void assert_language(const char *line, const char *file, Language expected)
{
    g_autoptr(Flags) flags = clean(line, file);
    assert_int_equal(flags->language, expected);
}

TEST(what_changes_the_meaning_is_kept)
{
    assert_cleans("cc -DA=1 -D B -UC -Iinc -I x/../y -O2 -fPIC -fno-exceptions -mavx2 -pthread -c a.c",
                  "sub/a.c", "-DA=1 -DB -UC -I$/inc -I$/y -O2 -fPIC -fno-exceptions -mavx2 -pthread");
    assert_cleans("clang -fexperimental-late-parse-attributes -c a.c", "sub/a.c",
                  "-fexperimental-late-parse-attributes");
    assert_cleans(
        "cc -isystem s -isystems -iquote q --sysroot r -I=/in -target x86_64-linux-gnu -std=c99", "a.c",
        "-isystem$/s -isystem$/s -iquote$/q --sysroot=$/r -I=/in --target=x86_64-linux-gnu -std=c99");
    assert_cleans("cc -Wp,-DA,-MMD,a.d,-D_FORTIFY_SOURCE=2 -Xpreprocessor -DB -fopenmp", "a.c",
                  "-DA -DB -D_OPENMP=201511");
}

TEST(nothing_that_writes_loads_or_runs_is_kept)
{
    assert_cleans(
        "cc -o a.o -MD -MF a.d -MT a.o -MJ a.json -M -save-temps -ftime-trace=t -fmodules "
        "-fmodules-cache-path=m --serialize-diagnostics a.dia -fplugin=p.so -fpass-plugin=p.so -Xclang -load "
        "-Xclang p.so -Xclang -dependency-file -Xclang d -mllvm -load=p.so -B. -specs=s --config=c "
        "-wrapper w -ivfsoverlay v -fcrash-diagnostics-dir=d -gen-cdb-fragment-path g -ccc-gcc-name g "
        "-module-dependency-dir d --offload-arch=native -include-pch p.pch -Xlinker -Dx a.c",
        "a.c", "");
}

TEST(warnings_and_other_compilers_flags_go)
{
    assert_cleans("gcc -Werror -Wall -pedantic-errors -fconserve-stack -fno-var-tracking --param=a=1 -g3",
                  "a.c", "");
}

TEST(a_standard_is_one_that_libclang_has_for_the_language)
{
    assert_cleans("c++ -std=c++11 -std=gnu++17", "a.cc", "-std=gnu++17");
    assert_cleans("c++ -std=c++47", "a.cc", "-std=c++26");
    assert_cleans("cc -std=gnu47", "a.c", "-std=gnu2y");
    assert_cleans("cc -std=c++17", "a.c", "");
    assert_cleans("cc -std=c11", "a.cc", "");
}

TEST(launchers_are_passed_over)
{
    assert_language("ccache g++ a.c", "a.c", LANGUAGE_CXX);
    assert_language("env CCACHE_DIR=/x /usr/bin/sccache distcc g++ a.c", "a.c", LANGUAGE_CXX);
    assert_cleans("distcc -DA a.c", "a.c", "-DA");
    assert_cleans("ccache", "a.c", "");
    assert_cleans("", "a.c", "");
}

TEST(the_language_comes_from_the_flag_the_compiler_or_the_name)
{
    assert_language("cc -x c++ a.c", "a.c", LANGUAGE_CXX);
    assert_language("cc", "a.C", LANGUAGE_CXX);
    assert_language("hipcc", "a.cpp", LANGUAGE_HIP);
    assert_language("nvcc -x cu", "a.cpp", LANGUAGE_CUDA);
    assert_language("cc", "a.S", LANGUAGE_ASSEMBLY);
    assert_language("gfortran", "a.f90", LANGUAGE_FORTRAN);
    assert_language("cc", "a.m", LANGUAGE_OTHER);
    assert_language("c++ -x c++-header", "pch.cxx", LANGUAGE_NONE);
    assert_language("clang -cc1", "a.c", LANGUAGE_NONE);
}

TEST(response_files_are_read_in_place)
{
    write_file("outer.rsp", "\xef\xbb\xbf-DA \"-DB=a b\"\r\n@inner.rsp\r\n");
    write_file("inner.rsp", "-I 'my dir'");
    assert_cleans("cc @outer.rsp @a.o.modmap -DZ", "a.c", "-DA -DB=a b -I$/my dir -DZ");

    write_file("loop.rsp", "@loop.rsp @loop.rsp");
    g_autoptr(Flags) loop = clean("cc @loop.rsp", "a.c");
    assert_holds(loop->trouble, "'loop.rsp' is nested too deeply");
    g_autoptr(Flags) missing = clean("cc @none.rsp", "a.c");
    assert_holds(missing->trouble, "'none.rsp' cannot be read");
}

TEST(forced_headers_are_set_apart)
{
    write_file("config.h", "");
    g_autoptr(Flags) flags = clean(
        "c++ -include config.h -Xclang -include-pch -Xclang p.pch -Xclang -include -Xclang far.h", "a.cc");
    assert_words(flags->forced, "$/config.h far.h");
    assert_words(flags->arguments, "");
}

TEST(nvcc_passes_flags_on_and_its_toolkit_is_found)
{
    write_file("cuda/bin/nvcc", "");
    write_file("cuda/include/cuda_runtime.h", "");
    write_file("includes.rsp", "-Ione");
    assert_cleans(
        "cuda/bin/nvcc -ccbin=g++ -Xcompiler=-fPIC,-DA --compiler-options '-DB -Wall' -isystem=two "
        "--options-file includes.rsp -gencode arch=compute_80,code=sm_80 -Xptxas -O3 --std c++17",
        "a.cu",
        "-fPIC -DA -DB -isystem$/two -I$/one -std=c++17 --cuda-path=$/cuda --cuda-host-only -nogpulib");
}

TEST(a_cross_compiler_gives_its_target_and_sysroot)
{
    assert_cleans("aarch64-linux-gnu-g++-12", "a.cc", "--target=aarch64-linux-gnu -std=gnu++17");
    assert_cleans("gcc-12", "a.c", "-std=gnu17");
    write_file("arm/bin/arm-none-eabi-gcc", "");
    write_file("arm/lib/gcc/x", "");
    write_file("arm/arm-none-eabi/include/stdio.h", "");
    assert_cleans("arm/bin/arm-none-eabi-gcc", "a.c",
                  "--target=arm-none-eabi --gcc-toolchain=$/arm --sysroot=$/arm/arm-none-eabi");
}

static bool gets(const char *line, const char *file, const char *flag)
{
    g_autoptr(Flags) flags = clean(line, file);
    return words_have(flags->arguments, flag);
}

TEST(a_gcc_gives_its_version_standard_and_headers)
{
    write_file("kit/bin/arm-none-eabi-gcc", "");
    write_file("kit/bin/arm-none-eabi-g++-9", "");
    write_file("kit/lib/gcc/arm-none-eabi/9.3.1/include/stddef.h", "");
    write_file("kit/lib/gcc/arm-none-eabi/15.2.0/include/stddef.h", "");
    assert_cleans("kit/bin/arm-none-eabi-gcc", "a.c",
                  "--target=arm-none-eabi --gcc-toolchain=$/kit -std=gnu23 "
                  "-idirafter$/kit/lib/gcc/arm-none-eabi/15.2.0/include");
    assert_cleans("kit/bin/arm-none-eabi-g++-9 -nostdinc", "a.cc",
                  "-nostdinc --target=arm-none-eabi --gcc-toolchain=$/kit -std=gnu++14");
    assert_true(gets("kit/bin/arm-none-eabi-gcc", "a.c", "-fgnuc-version=15.2.0"));
    assert_true(gets("kit/bin/arm-none-eabi-g++-9", "a.cc", "-fgnuc-version=9.3.1"));
    assert_true(gets("gcc-4.8", "a.c", "-fgnuc-version=4.8.0"));
    assert_false(gets("gcc-4.8 -fgnuc-version=5", "a.c", "-fgnuc-version=4.8.0"));
}

TEST(cc_is_what_it_links_to)
{
    write_file("bin/clang-19", "");
    write_file("bin/gcc-41", "");
    assert_int_equal(symlink("clang-19", "bin/cc"), 0);
    assert_int_equal(symlink("gcc-41", "bin/c++"), 0);
    g_autoptr(Flags) flags = clean("bin/cc", "a.c");
    assert_int_equal(flags->arguments->len, 0);
    assert_true(gets("bin/c++", "a.cc", "-fgnuc-version=41.1.0"));
}

TEST(search_paths_of_the_environment_become_flags)
{
    assert_cleans("CPATH=a::b C_INCLUDE_PATH=c CPLUS_INCLUDE_PATH=d cc -Iz", "a.c",
                  "-I$/z -I$/a -I$ -I$/b -isystem$/c");
    assert_cleans("cmake -E env C_INCLUDE_PATH=c CPLUS_INCLUDE_PATH=d c++", "a.c", "-isystem$/d");
    assert_cleans("CPATH=a env -u CPATH cc -DA", "a.c", "-DA");
    assert_cleans("CPATH=a /usr/bin/env -i C_INCLUDE_PATH=c cc", "a.c", "-isystem$/c");
}

TEST(a_prefix_is_put_before_later_folders)
{
    assert_cleans("clang -iwithprefix include -iprefix a/ -iwithprefix b -iprefixc -iwithprefixbefore d",
                  "a.c", "-iwithprefixinclude -idirafter$/a/b -I$/cd");
    assert_cleans("gcc-12 --include-prefix=a/ --include-with-prefix b", "a.c", "-isystem$/a/b -std=gnu17");
}

static bool removes_b_and_system(const char *flag, G_GNUC_UNUSED void *data)
{
    return g_str_equal(flag, "-DB") || g_str_equal(flag, "-isystem");
}

TEST(the_configuration_removes_and_adds)
{
    g_autoptr(Flags) flags = clean_with("cc -DA -DB -isystem s -DC", "a.c",
                                        &(FlagEdits){WORDS("-DB", "-MD"), removes_b_and_system, NULL});
    assert_words(flags->arguments, "-DA -DC -DB");
}

static guint64 digest_of(const char *line, const char *root)
{
    g_autoptr(Flags) flags = clean(line, "a.c");
    return flags_digest(flags, root);
}

TEST(the_digest_ignores_only_where_the_root_is)
{
    assert_true(digest_of("cc -I/one/inc -o a.o", "/one") == digest_of("cc -I/two/inc -o b.o -g", "/two"));
    assert_true(digest_of("cc -I/one/inc", "/one") != digest_of("cc -I/one/inc", "/two"));
    assert_true(digest_of("cc -Ia -Ib", NULL) != digest_of("cc -Ib -Ia", NULL));
}

TEST(the_digest_says_whether_the_code_is_for_a_shared_object)
{
    assert_true(digest_of("cc -fPIC", NULL) & FLAGS_FOR_SHARED_OBJECT);
    assert_true(digest_of("cc -fPIE -fpic", NULL) & FLAGS_FOR_SHARED_OBJECT);
    assert_false(digest_of("cc -fPIC -fPIE", NULL) & FLAGS_FOR_SHARED_OBJECT);
    assert_false(digest_of("cc -O2", NULL) & FLAGS_FOR_SHARED_OBJECT);
}

static void assert_target(const char *object, const char *expected)
{
    g_autofree char *target = target_of_object(object, "/src/my-main.c", "lib");
    assert_string_equal(target ? target : "(none)", expected);
}

TEST(object_paths_name_their_targets)
{
    assert_target("sub/CMakeFiles/app.dir/x.dir/my-main.c.o", "app");
    assert_target("sub/libz.so.1.p/my-main.c.o", "sub/libz.so.1");
    assert_target("app@exe/my-main.c.o", "app@exe");
    assert_target(".libs/libz_la-my-main.o", "lib/libz_la");
    assert_target("my-main.o", "(none)");
    assert_target(NULL, "(none)");
}

int main(void)
{
    /* No compiler of this machine is to be found by its name. */
    g_setenv("PATH", "/nonexistent", true);
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(what_changes_the_meaning_is_kept),
        IN_SCRATCH(nothing_that_writes_loads_or_runs_is_kept),
        IN_SCRATCH(warnings_and_other_compilers_flags_go),
        IN_SCRATCH(a_standard_is_one_that_libclang_has_for_the_language),
        IN_SCRATCH(launchers_are_passed_over),
        IN_SCRATCH(the_language_comes_from_the_flag_the_compiler_or_the_name),
        IN_SCRATCH(response_files_are_read_in_place),
        IN_SCRATCH(forced_headers_are_set_apart),
        IN_SCRATCH(nvcc_passes_flags_on_and_its_toolkit_is_found),
        IN_SCRATCH(a_cross_compiler_gives_its_target_and_sysroot),
        IN_SCRATCH(a_gcc_gives_its_version_standard_and_headers),
        IN_SCRATCH(cc_is_what_it_links_to),
        IN_SCRATCH(search_paths_of_the_environment_become_flags),
        IN_SCRATCH(a_prefix_is_put_before_later_folders),
        IN_SCRATCH(the_configuration_removes_and_adds),
        IN_SCRATCH(the_digest_ignores_only_where_the_root_is),
        IN_SCRATCH(the_digest_says_whether_the_code_is_for_a_shared_object),
        IN_SCRATCH(object_paths_name_their_targets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
