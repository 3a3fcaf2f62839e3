#include "analyzer/project/gcc.h"

#include "analyzer/project/files.h"
#include "analyzer/project/words.h"

#include <string.h>
#include <sys/utsname.h>

/* The worker has a stdatomic.h there, which keeps that of clang from handing over to that of GCC. */
#define GCC_GUARD_FOLDER "/exitlint-generated-gcc"

/* What code may use once it sees a GCC of this version, and clang lacks. */
static const struct {
    guint in_c, in_cxx;
    const char *flag;
} stand_ins[] = {
    {4, 4, "-D__builtin_va_arg_pack()=0"},
    {4, 4, "-D__builtin_va_arg_pack_len()=0"},
    {7, 7, "-D__builtin_add_overflow_p(a,b,c)=__builtin_add_overflow(a,b,(__typeof__((c)+0)*)0)"},
    {7, 7, "-D__builtin_sub_overflow_p(a,b,c)=__builtin_sub_overflow(a,b,(__typeof__((c)+0)*)0)"},
    {7, 7, "-D__builtin_mul_overflow_p(a,b,c)=__builtin_mul_overflow(a,b,(__typeof__((c)+0)*)0)"},
    {9, 9, "-D__builtin_has_attribute(...)=0"},
    {9, 9, "-D__builtin_speculation_safe_value(a,...)=(a)"},
    /* These are no types of their own here, so glibc must not overload on them. It does not if its two
     * headers about them seem to have been read. */
    {7, 13, "-D_BITS_FLOATN_H"},
    {7, 13, "-D_BITS_FLOATN_COMMON_H"},
    {7, 13, "-D_Float32=float"},
    {7, 13, "-D_Float32x=double"},
    {7, 13, "-D_Float64=double"},
    {7, 13, "-D_Float64x=long double"},
    {7, 13, "-D_Float128=long double"},
};

/* The newest first. */
static const struct {
    guint since;
    Language language;
    const char *flag;
} default_standards[] = {
    {15, LANGUAGE_C, "-std=gnu23"},    {8, LANGUAGE_C, "-std=gnu17"},      {5, LANGUAGE_C, "-std=gnu11"},
    {0, LANGUAGE_C, "-std=gnu89"},     {16, LANGUAGE_CXX, "-std=gnu++20"}, {11, LANGUAGE_CXX, "-std=gnu++17"},
    {6, LANGUAGE_CXX, "-std=gnu++14"}, {0, LANGUAGE_CXX, "-std=gnu++98"},
};

/* The "12" of "arm-none-eabi-g++-12", "" for a name with no version, and NULL for another compiler's. */
static char *version_in_name(const char *name)
{
    g_auto(GStrv) parts = g_regex_split_simple(
        "(?:^|-)(?:gcc|g\\+\\+|cc|c\\+\\+)-?([0-9.]*)(?:-posix|-win32)?$", name, G_REGEX_RAW, 0);
    return g_strv_length(parts) > 1 ? g_strdup(parts[1]) : NULL;
}

static void read_version(Gcc *gcc, const char *text)
{
    guint *const parts[] = {&gcc->major, &gcc->minor, &gcc->patch};
    for (guint i = 0; i < G_N_ELEMENTS(parts) && g_ascii_isdigit(*text); i++) {
        char *end = NULL;
        guint64 number = g_ascii_strtoull(text, &end, 10);
        *parts[i] = (guint)MIN(number, 99);
        text = end + (*end == '.');
    }
}

/* The newest PREFIX/lib/gcc/TARGET/VERSION/include whose version starts so, or NULL. */
static char *find_headers(const char *prefix, const char *target, const char *version)
{
    struct utsname machine = {0};
    uname(&machine);
    g_autofree char *native = g_strconcat(machine.machine, "-*linux*", NULL);
    g_autofree char *pattern = g_strdup_printf("{lib,lib64}/{gcc,gcc-cross}/%s/%s*/include/stddef.h",
                                               target ? target : native, *version ? version : "[0-9]");
    g_auto(GStrv) matches = prefix ? files_matching(prefix, pattern) : NULL;
    const char *newest = NULL;
    for (char **match = matches; match && *match; match++)
        newest = !newest || strverscmp(*match, newest) > 0 ? *match : newest;
    return newest ? g_path_get_dirname(newest) : NULL;
}

static void read_version_of_headers(Gcc *gcc, const char *headers)
{
    g_autofree char *folder = g_path_get_dirname(headers);
    read_version(gcc, strrchr(folder, '/') + 1);
}

/* Distributions name the folder by the major version alone. The program has the rest among its strings. */
static void read_version_of_program(Gcc *gcc, const char *program)
{
    g_autoptr(GMappedFile) file = program ? g_mapped_file_new(program, false, NULL) : NULL;
    if (!file || !g_mapped_file_get_length(file))
        return;
    g_autofree char *pattern = g_strdup_printf("%u\\.[0-9]\\.[0-9]\\x00", gcc->major);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match_full(regex, g_mapped_file_get_contents(file), (gssize)g_mapped_file_get_length(file), 0,
                           0, &match, NULL)) {
        g_autofree char *version = g_match_info_fetch(match, 0);
        read_version(gcc, version);
    }
}

/* `cc` may be a link to any compiler, and `gcc` one to ccache. */
static char *named_version(const char *name, const char *program)
{
    g_autofree char *real_name = g_path_get_basename(program ? program : name);
    if (strstr(real_name, "clang"))
        return NULL;
    char *version = version_in_name(real_name);
    if (version && *version)
        return version;
    g_autofree char *unnumbered = version;
    version = version_in_name(name);
    return version ? version : g_steal_pointer(&unnumbered);
}

Gcc *gcc_find(const char *name, const char *program, const char *prefix, const char *target)
{
    g_autofree char *version = named_version(name, program);
    if (!version)
        return NULL;
    /* Since version 5, the first release of a series is N.1. */
    Gcc gcc = {.minor = 1, .headers = find_headers(prefix, target, version)};
    gcc.is_guess = !gcc.headers && !*version;
    gcc.headers = gcc.headers ? gcc.headers : find_headers("/usr", target, version);
    g_autofree char *native = gcc.headers ? NULL : find_headers("/usr", NULL, "");
    if (gcc.headers || (native && !*version))
        read_version_of_headers(&gcc, gcc.headers ? gcc.headers : native);
    else
        read_version(&gcc, version);
    if (!gcc.headers && !target)
        gcc.headers = g_steal_pointer(&native);
    if (gcc.minor == 1)
        read_version_of_program(&gcc, program);
    if (gcc.major)
        return g_memdup2(&gcc, sizeof gcc);
    g_free(gcc.headers);
    return NULL;
}

void gcc_free(Gcc *gcc)
{
    if (gcc)
        g_free(gcc->headers);
    g_free(gcc);
}

/* The macros go first, so that a -U of the user's undoes one. */
static void add_version(const Gcc *gcc, Language language, GPtrArray *arguments)
{
    g_ptr_array_add(arguments,
                    g_strdup_printf("-fgnuc-version=%u.%u.%u", gcc->major, gcc->minor, gcc->patch));
    for (guint i = G_N_ELEMENTS(stand_ins); i-- > 0;)
        if (gcc->major >= (language == LANGUAGE_C ? stand_ins[i].in_c : stand_ins[i].in_cxx))
            g_ptr_array_insert(arguments, 0, g_strdup(stand_ins[i].flag));
}

static const char *default_standard(const Gcc *gcc, Language language)
{
    guint i = 0;
    while (default_standards[i].language != language || default_standards[i].since > gcc->major)
        i++;
    return default_standards[i].flag;
}

void gcc_add_flags(const Gcc *gcc, Language language, GPtrArray *arguments)
{
    if (language != LANGUAGE_C && language != LANGUAGE_CXX)
        return;
    if (!words_have_prefix(arguments, "-fgnuc-version="))
        add_version(gcc, language, arguments);
    if (!gcc->is_guess && !words_have_prefix(arguments, "-std=") && !words_have(arguments, "-ansi"))
        g_ptr_array_add(arguments, g_strdup(default_standard(gcc, language)));
    if (gcc->headers && !words_have(arguments, "-nostdinc")) {
        g_ptr_array_add(arguments, g_strdup("-isystem" GCC_GUARD_FOLDER));
        g_ptr_array_add(arguments, g_strconcat("-idirafter", gcc->headers, NULL));
    }
}
