#include "analyzer/project/toolchain.h"

#include "analyzer/project/words.h"
#include "db/base/paths.h"

#include <string.h>

/* The part before the driver in "arm-none-eabi-g++-12", if it has at least two components. */
static char *target_of(const char *name)
{
    static const char *const drivers[] = {"-gcc", "-g++", "-clang", "-cc", "-c++"};
    for (guint i = 0; i < G_N_ELEMENTS(drivers); i++) {
        const char *driver = strstr(name, drivers[i]);
        if (driver && strchr(name, '-') < driver)
            return g_strndup(name, (gsize)(driver - name));
    }
    return NULL;
}

Toolchain *toolchain_new(const char *compiler)
{
    g_autofree char *name = g_path_get_basename(compiler);
    g_autofree char *found = g_find_program_in_path(compiler);
    g_autofree char *program = found ? path_real(NULL, found) : NULL;
    Toolchain *toolchain = g_new(Toolchain, 1);
    *toolchain = (Toolchain){.is_cxx = strstr(name, "++") != NULL,
                             .is_nvcc = g_str_has_prefix(name, "nvcc"),
                             .is_hipcc = g_str_has_prefix(name, "hipcc"),
                             .target = target_of(name),
                             .prefix = program ? g_canonicalize_filename("../..", program) : NULL};
    toolchain->gcc = gcc_find(name, program, toolchain->prefix, toolchain->target);
    return toolchain;
}

void toolchain_free(void *data)
{
    Toolchain *toolchain = data;
    g_free(toolchain->target);
    g_free(toolchain->prefix);
    gcc_free(toolchain->gcc);
    g_free(toolchain);
}

/* Adds `flag` with `folder`, if that has `witness` in it and the flag is not there yet. Says whether it is
 * now. */
static bool add_folder(GPtrArray *arguments, const char *flag, const char *folder, const char *witness)
{
    if (words_have_prefix(arguments, flag))
        return true;
    g_autofree char *path = folder ? g_build_filename(folder, witness, NULL) : NULL;
    if (!path || !g_file_test(path, G_FILE_TEST_EXISTS))
        return false;
    g_ptr_array_add(arguments, g_strconcat(flag, folder, NULL));
    return true;
}

/* The layouts of crosstool-NG and conda, of Linaro, of bare-metal toolchains and of the Android NDK. */
static void add_sysroot(const Toolchain *toolchain, GPtrArray *arguments)
{
    static const char *const places[][2] = {{"sysroot", "usr/include"},
                                            {"libc", "usr/include"},
                                            {"", "include/stdio.h"},
                                            {"../sysroot", "usr/include"}};
    g_autofree char *top = g_build_filename(toolchain->prefix, toolchain->target, NULL);
    for (guint i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *folder = g_canonicalize_filename(places[i][0], top);
        add_folder(arguments, "--sysroot=", folder, places[i][1]);
    }
}

static void add_gpu_flags(const Toolchain *toolchain, Language language, GPtrArray *arguments)
{
    bool is_cuda = language == LANGUAGE_CUDA;
    const char *flag = is_cuda ? "--cuda-path=" : "--rocm-path=";
    const char *witness = is_cuda ? "include/cuda_runtime.h" : "include/hip/hip_runtime.h";
    if (!add_folder(arguments, flag, toolchain->prefix, witness) &&
        !add_folder(arguments, flag, is_cuda ? "/usr/local/cuda" : "/opt/rocm", witness) &&
        !add_folder(arguments, flag, "/usr", witness) && !words_have_prefix(arguments, "--hip-path="))
        g_ptr_array_add(arguments, g_strdup("-nogpuinc"));
    /* HIP's headers use this macro, which clang has stopped defining. */
    if (!is_cuda)
        g_ptr_array_add(arguments, g_strdup("-D__AMDGCN_WAVEFRONT_SIZE=64"));
    g_ptr_array_add(arguments, g_strdup("--cuda-host-only"));
    g_ptr_array_add(arguments, g_strdup("-nogpulib"));
}

/* Old releases of Boost.MPL cast numbers to an enum that cannot hold them, which clang has stopped taking
 * for a constant. These replace the header for that cast with a form that clang still folds. */
static const char *const cxx_leniencies[] = {
    "-DBOOST_MPL_AUX_STATIC_CAST_HPP_INCLUDED",
    "-DBOOST_MPL_AUX_STATIC_CAST(T,x)=(__builtin_constant_p(0)?static_cast<T>(x):static_cast<T>(x))"};

static void add_leniencies(Language language, GPtrArray *arguments)
{
    for (guint i = 0; language != LANGUAGE_C && i < G_N_ELEMENTS(cxx_leniencies); i++)
        g_ptr_array_insert(arguments, (int)i, g_strdup(cxx_leniencies[i]));
}

void toolchain_add_flags(const Toolchain *toolchain, Language language, bool has_sysroot,
                         GPtrArray *arguments)
{
    if (toolchain->target && !words_have_prefix(arguments, "--target="))
        g_ptr_array_add(arguments, g_strconcat("--target=", toolchain->target, NULL));
    /* libclang finds by itself what is installed in /usr. */
    if (toolchain->prefix && !g_str_equal(toolchain->prefix, "/usr")) {
        if (!words_have_prefix(arguments, "--gcc-install-dir="))
            add_folder(arguments, "--gcc-toolchain=", toolchain->prefix, "lib/gcc");
        if (toolchain->target && !has_sysroot)
            add_sysroot(toolchain, arguments);
        g_autofree char *library = g_build_filename(toolchain->prefix, "include/c++/v1", NULL);
        if (language != LANGUAGE_C && words_have_prefix(arguments, "-stdlib=libc++") &&
            !words_have_prefix(arguments, "-nostdinc"))
            add_folder(arguments, "-stdlib++-isystem", library, "__config_site");
    }
    if (language == LANGUAGE_CUDA || language == LANGUAGE_HIP)
        add_gpu_flags(toolchain, language, arguments);
    if (toolchain->gcc)
        gcc_add_flags(toolchain->gcc, language, arguments);
    add_leniencies(language, arguments);
}
