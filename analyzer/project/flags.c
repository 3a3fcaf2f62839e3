#include "analyzer/project/flags.h"

#include "analyzer/project/toolchain.h"
#include "analyzer/project/words.h"
#include "db/base/paths.h"
#include "db/facts/record.h"

#include <string.h>
#include <xxhash.h>

typedef enum {
    DROP,
    KEEP,
    FOLDER,      /* the value is a path */
    SYSTEM_ROOT, /* the same, and it wins over one that the compiler's place suggests */
    PREFIX,
    PREFIXED, /* the value is a path, once the last PREFIX is put before it */
    FORCE,
    MACROS,
    DEFINE,
    STANDARD,
    LANGUAGE,
    OUTPUT,
} Action;

/* A flag with a value, which may be joined to it, follow an equals sign, or be the next word. */
typedef struct {
    const char *name;
    Action action;
    const char *spelling; /* what the value is joined to, for libclang */
} ValueFlag;

/* The first match wins, so a name comes before those that it starts with. */
static const ValueFlag value_flags[] = {
    {"-D", DEFINE, "-D"},
    {"-U", KEEP, "-U"},
    {"-I", FOLDER, "-I"},
    {"-isystem-after", FOLDER, "-idirafter"},
    {"-isystem", FOLDER, "-isystem"},
    {"-iquote", FOLDER, "-iquote"},
    {"-idirafter", FOLDER, "-idirafter"},
    {"-isysroot", SYSTEM_ROOT, "-isysroot"},
    {"-iwithsysroot", KEEP, "-iwithsysroot"},
    {"-iprefix", PREFIX, NULL},
    {"-iwithprefixbefore", PREFIXED, "-I"},
    {"-iwithprefix", PREFIXED, "-idirafter"},
    {"-cxx-isystem", FOLDER, "-cxx-isystem"},
    {"-stdlib++-isystem", FOLDER, "-stdlib++-isystem"},
    {"-include-pch", DROP, NULL},
    {"-include", FORCE, NULL},
    {"-imacros", MACROS, "-imacros"},
    {"-stdlib", KEEP, "-stdlib="},
    {"-std", STANDARD, NULL},
    {"-target", KEEP, "--target="},
    {"-x", LANGUAGE, NULL},
    {"--define-macro", DEFINE, "-D"},
    {"--undefine-macro", KEEP, "-U"},
    {"--include-prefix", PREFIX, NULL},
    {"--include-with-prefix-before", PREFIXED, "-I"},
    {"--include-with-prefix-after", PREFIXED, "-idirafter"},
    {"--include-with-prefix", PREFIXED, "-idirafter"},
    {"--include-directory-after", FOLDER, "-idirafter"},
    {"--include-directory", FOLDER, "-I"},
    {"--include-path", FOLDER, "-I"},
    {"--include", FORCE, NULL},
    {"--pre-include", FORCE, NULL},
    {"--system-include", FOLDER, "-isystem"},
    {"--sysroot", SYSTEM_ROOT, "--sysroot="},
    {"--gcc-toolchain", FOLDER, "--gcc-toolchain="},
    {"--gcc-install-dir", FOLDER, "--gcc-install-dir="},
    {"--cuda-path", FOLDER, "--cuda-path="},
    {"--rocm-path", FOLDER, "--rocm-path="},
    {"--hip-path", FOLDER, "--hip-path="},
    {"--stdlib", KEEP, "-stdlib="},
    {"--std", STANDARD, NULL},
    {"--target", KEEP, "--target="},
    {"--language", LANGUAGE, NULL},
    {"--x", LANGUAGE, NULL},
    {"--output-file", OUTPUT, NULL},
    {"--output", OUTPUT, NULL},
    {"-o", OUTPUT, NULL},
    /* Dropped like any unknown flag, but their value could pass for a flag. */
    {"-mllvm", DROP, NULL},
    {"-Xlinker", DROP, NULL},
    {"-Xassembler", DROP, NULL},
    {"-Xanalyzer", DROP, NULL},
    {"-Xptxas", DROP, NULL},
    {"-Xcuda-ptxas", DROP, NULL},
    {"-Xcudafe", DROP, NULL},
    {"-Xfatbin", DROP, NULL},
    {"-Xnvlink", DROP, NULL},
    {"-Xarch_device", DROP, NULL},
    {"-Xopenmp-target", DROP, NULL},
    {"-module-dependency-dir", DROP, NULL},
    {"-main-file-name", DROP, NULL},
};

static const char *const plain_flags[] = {
    "-O",          "-O0",          "-O1",           "-O2",        "-O3",      "-Os",
    "-Oz",         "-Og",          "-Ofast",        "-ansi",      "-pthread", "-nostdinc",
    "-nostdinc++", "-nostdlibinc", "-nobuiltininc", "-trigraphs", "-undef",   "-nogpuinc",
    NULL};

/* Each stands for -fNAME and -fno-NAME. One that ends in = takes a value. */
static const char *const features[] = {"PIC",
                                       "pic",
                                       "PIE",
                                       "pie",
                                       "access-control",
                                       "aligned-allocation",
                                       "aligned-new",
                                       "asm",
                                       "blocks",
                                       "builtin",
                                       "char8_t",
                                       "common",
                                       "coroutines",
                                       "cxx-exceptions",
                                       "declspec",
                                       "delayed-template-parsing",
                                       "dollars-in-identifiers",
                                       "elide-constructors",
                                       "exceptions",
                                       "experimental-late-parse-attributes",
                                       "experimental-library",
                                       "fast-math",
                                       "finite-math-only",
                                       "freestanding",
                                       "gnu-keywords",
                                       "gnu89-inline",
                                       "hosted",
                                       "inline",
                                       "math-errno",
                                       "ms-compatibility",
                                       "ms-extensions",
                                       "operator-names",
                                       "pack-struct",
                                       "permissive",
                                       "rtti",
                                       "short-enums",
                                       "short-wchar",
                                       "signed-char",
                                       "sized-deallocation",
                                       "threadsafe-statics",
                                       "trigraphs",
                                       "unsigned-char",
                                       "visibility-inlines-hidden",
                                       "wrapv",
                                       "bracket-depth=",
                                       "constexpr-depth=",
                                       "constexpr-steps=",
                                       "gnuc-version=",
                                       "lax-vector-conversions",
                                       "ms-compatibility-version=",
                                       "pack-struct=",
                                       "template-depth=",
                                       "template-depth-",
                                       "visibility=",
                                       NULL};

struct FlagCleaner {
    const FlagEdits *edits;
    FileTree *tree;
    GHashTable *real_paths;
    GHashTable *toolchains; /* Toolchain *, by the compiler's name */
};

typedef struct {
    FlagCleaner *cleaner;
    const char *directory;
    const Move *move;
    const Toolchain *toolchain;
    Flags *flags;
    const char *language, *standard, *prefix;
    bool has_sysroot;
} Cleaning;

FlagCleaner *flag_cleaner_new(const FlagEdits *edits, FileTree *tree)
{
    FlagCleaner *cleaner = g_new(FlagCleaner, 1);
    *cleaner = (FlagCleaner){edits, tree, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                             g_hash_table_new_full(g_str_hash, g_str_equal, g_free, toolchain_free)};
    return cleaner;
}

void flag_cleaner_free(FlagCleaner *cleaner)
{
    g_hash_table_unref(cleaner->real_paths);
    g_hash_table_unref(cleaner->toolchains);
    g_free(cleaner);
}

void flags_free(Flags *flags)
{
    g_ptr_array_unref(flags->arguments);
    g_ptr_array_unref(flags->forced);
    g_free(flags->output);
    g_free(flags->link);
    g_free(flags->trouble);
    g_free(flags);
}

static const char *real_path(const Cleaning *cleaning, const char *path)
{
    g_autofree char *whole = path_absolute(cleaning->directory, path);
    char *real = g_hash_table_lookup(cleaning->cleaner->real_paths, whole);
    if (!real) {
        g_autofree char *written = file_tree_real(cleaning->cleaner->tree, whole);
        real = move_path(cleaning->move, written);
        g_hash_table_insert(cleaning->cleaner->real_paths, g_steal_pointer(&whole), real);
    }
    return real;
}

/* A forced header is looked for in the command's folder, and then along the include path. */
static const char *header_path(const Cleaning *cleaning, const char *name)
{
    const char *real = real_path(cleaning, name);
    g_auto(Resolved) place = file_tree_find(cleaning->cleaner->tree, real);
    return place.status.st_mode ? real : name;
}

static void add(const Cleaning *cleaning, const char *spelling, const char *value)
{
    g_ptr_array_add(cleaning->flags->arguments, g_strconcat(spelling, value, NULL));
}

static void add_prefixed(const Cleaning *cleaning, const ValueFlag *flag, const char *value)
{
    /* With no prefix, the folder is among the compiler's own files. */
    if (!cleaning->prefix) {
        add(cleaning, "-iwithprefix", value);
        return;
    }
    /* Unlike clang, and its own manual, GCC searches such a folder before the system's. */
    bool is_system = cleaning->toolchain->gcc && g_str_equal(flag->spelling, "-idirafter");
    g_autofree char *path = g_strconcat(cleaning->prefix, value, NULL);
    add(cleaning, is_system ? "-isystem" : flag->spelling, real_path(cleaning, path));
}

static void apply(Cleaning *cleaning, const ValueFlag *flag, const char *value)
{
    cleaning->has_sysroot |= flag->action == SYSTEM_ROOT;
    switch (flag->action) {
    case DEFINE:
        /* Fortification only renames the C library's functions, away from the names that models have. */
        if (!g_str_has_prefix(value, "_FORTIFY_SOURCE"))
            add(cleaning, flag->spelling, value);
        break;
    case KEEP:
        add(cleaning, flag->spelling, value);
        break;
    case FOLDER:
    case SYSTEM_ROOT:
        add(cleaning, flag->spelling, value[0] == '=' ? value : real_path(cleaning, value));
        break;
    case PREFIX:
        cleaning->prefix = value;
        break;
    case PREFIXED:
        add_prefixed(cleaning, flag, value);
        break;
    case MACROS:
        add(cleaning, flag->spelling, header_path(cleaning, value));
        break;
    case FORCE:
        g_ptr_array_add(cleaning->flags->forced, g_strdup(header_path(cleaning, value)));
        break;
    case STANDARD:
        cleaning->standard = value;
        break;
    case LANGUAGE:
        cleaning->language = g_str_equal(value, "none") ? cleaning->language : value;
        break;
    case OUTPUT:
        g_free(cleaning->flags->output);
        cleaning->flags->output = g_strdup(value);
        break;
    case DROP:
        break;
    }
}

static bool is_feature(const char *word)
{
    if (!g_str_has_prefix(word, "-f"))
        return false;
    const char *name = word + (g_str_has_prefix(word, "-fno-") ? strlen("-fno-") : strlen("-f"));
    for (const char *const *feature = features; *feature; feature++) {
        gsize length = strlen(*feature);
        if (strncmp(name, *feature, length) == 0 && (!name[length] || strchr("=-", name[length - 1])))
            return true;
    }
    return false;
}

static void read_switch(const Cleaning *cleaning, const char *word)
{
    /* With -fopenmp, libclang hides the statement under each directive. The macro alone keeps it in view. */
    if (g_str_equal(word, "-fopenmp") || g_str_has_prefix(word, "-fopenmp="))
        add(cleaning, "-D_OPENMP=201511", "");
    else if (g_str_has_prefix(word, "-m") ? !strchr(word, '/')
                                          : g_strv_contains(plain_flags, word) || is_feature(word))
        add(cleaning, word, "");
}

static const ValueFlag *find_value_flag(const char *word)
{
    for (guint i = 0; word[0] == '-' && i < G_N_ELEMENTS(value_flags); i++) {
        const ValueFlag *flag = &value_flags[i];
        if (word[1] != flag->name[1] || !g_str_has_prefix(word, flag->name))
            continue;
        char next = word[strlen(flag->name)];
        bool may_join = flag->name[2] == '\0' || flag->name[1] == 'i' || flag->action == FOLDER;
        if (!next || next == '=' || next == ' ' || (may_join && word[1] != '-'))
            return flag;
    }
    return NULL;
}

/* Returns how many words it used. */
static guint read_flag(Cleaning *cleaning, char *const *words, bool may_remove)
{
    const FlagEdits *edits = cleaning->cleaner->edits;
    bool is_removed = may_remove && edits->removes && edits->removes(words[0], edits->data);
    const ValueFlag *flag = find_value_flag(words[0]);
    if (!flag) {
        if (!is_removed)
            read_switch(cleaning, words[0]);
        return 1;
    }
    const char *value = words[0] + strlen(flag->name);
    bool is_separate = !*value && words[1];
    /* For GCC and clang, "-I=/x" is a folder in the sysroot; for nvcc the sign only joins. */
    if (*value == '=' && (flag->action != FOLDER || flag->name[1] == '-' || cleaning->toolchain->is_nvcc))
        value++;
    value = is_separate ? words[1] : value + strspn(value, " \t");
    if (*value && !is_removed)
        apply(cleaning, flag, value);
    return is_separate ? 2 : 1;
}

static Language choose_language(const Cleaning *cleaning, const char *file)
{
    Language language = cleaning->language ? language_of_flag(cleaning->language) : language_of_file(file);
    if (cleaning->language)
        return language;
    if (cleaning->toolchain->is_hipcc && (language == LANGUAGE_CXX || language == LANGUAGE_CUDA))
        return LANGUAGE_HIP;
    return language == LANGUAGE_C && cleaning->toolchain->is_cxx ? LANGUAGE_CXX : language;
}

static const Toolchain *find_toolchain(const Cleaning *cleaning, const char *compiler)
{
    g_autofree char *name =
        strchr(compiler, '/') ? path_absolute(cleaning->directory, compiler) : g_strdup(compiler);
    Toolchain *toolchain = g_hash_table_lookup(cleaning->cleaner->toolchains, name);
    if (!toolchain) {
        toolchain = toolchain_new(name);
        g_hash_table_insert(cleaning->cleaner->toolchains, g_steal_pointer(&name), toolchain);
    }
    return toolchain;
}

/* The compiler searches these after the folders of its flags. An empty entry is its working folder. */
static void add_search_path(const Cleaning *cleaning, const char *spelling, const char *list)
{
    g_auto(GStrv) folders = g_strsplit(list ? list : "", ":", -1);
    for (char **folder = folders; *folder; folder++)
        add(cleaning, spelling, real_path(cleaning, **folder ? *folder : "."));
}

static void add_environment(const Cleaning *cleaning, char **environment)
{
    bool is_c = cleaning->flags->language == LANGUAGE_C;
    add_search_path(cleaning, "-I", g_environ_getenv(environment, "CPATH"));
    add_search_path(cleaning, "-isystem",
                    g_environ_getenv(environment, is_c ? "C_INCLUDE_PATH" : "CPLUS_INCLUDE_PATH"));
}

/* The part of this process's environment that a compiler would look for headers by. */
static char **inherited_environment(void)
{
    static const char *const variables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
    char **environment = NULL;
    for (guint i = 0; i < G_N_ELEMENTS(variables); i++)
        if (g_getenv(variables[i]))
            environment = g_environ_setenv(environment, variables[i], g_getenv(variables[i]), true);
    return environment;
}

/* Clang refuses these in some languages, or takes them for another standard. It ignores the others' flags. */
static void drop_misfits(Flags *flags)
{
    static const char *const misfits[] = {"-ansi", "-fgnu89-inline", "-fno-gnu89-inline", NULL};
    for (guint i = flags->arguments->len; i-- > 0;)
        if (g_strv_contains(misfits, flags->arguments->pdata[i]))
            g_ptr_array_remove_index(flags->arguments, i);
    for (guint i = flags->forced->len; flags->language == LANGUAGE_C && i-- > 0;)
        if (!g_str_has_suffix(flags->forced->pdata[i], ".h"))
            g_ptr_array_remove_index(flags->forced, i);
}

/* `language` is LANGUAGE_NONE for the command's own. */
static Flags *clean(FlagCleaner *cleaner, const CompileCommand *command, Language language)
{
    Flags *flags = g_new0(Flags, 1);
    flags->arguments = g_ptr_array_new_with_free_func(g_free);
    flags->forced = g_ptr_array_new_with_free_func(g_free);
    flags->link = g_strdup(command->link);
    Cleaning cleaning = {
        .cleaner = cleaner, .directory = command->directory, .move = command->move, .flags = flags};
    g_auto(GStrv) environment = inherited_environment();
    char *const *compiler = words_skip_launchers(command->words, &environment);
    cleaning.toolchain = find_toolchain(&cleaning, *compiler ? *compiler : "cc");

    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    WordSource source = {cleaner->tree, command->directory, cleaning.toolchain->is_nvcc, &flags->trouble};
    words_flatten(&source, (const char *const *)compiler + (*compiler != NULL), words);
    bool is_inner_step = words_have(words, "-cc1") || words_have(words, "-emit-pch");
    guint own_count = words->len;
    if (cleaner->edits->add)
        words_flatten(&source, cleaner->edits->add, words);
    g_ptr_array_add(words, NULL);
    for (guint i = 0; words->pdata[i];)
        i += read_flag(&cleaning, (char *const *)words->pdata + i, i < own_count);

    flags->language = is_inner_step ? LANGUAGE_NONE : choose_language(&cleaning, command->file);
    if (language != LANGUAGE_NONE && flags->language != LANGUAGE_NONE) {
        flags->language = language;
        drop_misfits(flags);
    }
    g_autofree char *standard =
        cleaning.standard ? language_standard(flags->language, cleaning.standard) : NULL;
    if (standard)
        add(&cleaning, "-std=", standard);
    add_environment(&cleaning, environment);
    toolchain_add_flags(cleaning.toolchain, flags->language, cleaning.has_sysroot, flags->arguments);
    return flags;
}

Flags *flags_clean(FlagCleaner *cleaner, const CompileCommand *command)
{
    return clean(cleaner, command, LANGUAGE_NONE);
}

Flags *flags_translate(FlagCleaner *cleaner, const CompileCommand *command, Language language)
{
    return clean(cleaner, command, language);
}

enum { WEIGHT_BITS = 24, MAX_WORD_WEIGHT = 1 << 14 };

static guint64 digest_word(guint64 digest, const char *word, const char *root)
{
    const char *path = root ? strstr(word, root) : NULL;
    if (path && path_below(root, path)) {
        digest = XXH3_64bits_withSeed(word, (gsize)(path - word), digest + 1);
        word = path_below(root, path);
    }
    return XXH3_64bits_withSeed(word, strlen(word), digest);
}

/* A sum, so that the same flags more add the same. Paths are left out, as each target has its own. */
static guint64 weight_of(const GPtrArray *words)
{
    guint64 weight = 0;
    for (guint i = 0; i < words->len; i++)
        if (!strchr(words->pdata[i], '/'))
            weight += digest_word(0, words->pdata[i], NULL) % MAX_WORD_WEIGHT;
    return weight;
}

/* The last of these flags decides. */
static bool is_for_shared_object(const GPtrArray *words)
{
    static const char *const others[] = {"-fPIE", "-fpie", "-fno-PIC", "-fno-pic", NULL};
    bool is_fit = false;
    for (guint i = 0; i < words->len; i++)
        if (g_str_equal(words->pdata[i], "-fPIC") || g_str_equal(words->pdata[i], "-fpic"))
            is_fit = true;
        else if (g_strv_contains(others, words->pdata[i]))
            is_fit = false;
    return is_fit;
}

guint64 flags_digest(const Flags *flags, const char *root)
{
    guint64 digest = digest_word(flags->language, flags->trouble ? flags->trouble : "", root);
    for (guint i = 0; i < flags->arguments->len; i++)
        digest = digest_word(digest, flags->arguments->pdata[i], root);
    for (guint i = 0; i < flags->forced->len; i++)
        digest = digest_word(digest + 1, flags->forced->pdata[i], root);
    digest = flags->link ? digest_word(digest + 2, flags->link, root) : digest;
    digest = weight_of(flags->arguments) << (64 - WEIGHT_BITS) | digest >> WEIGHT_BITS;
    digest &= ~(guint64)(FLAGS_FOR_SHARED_OBJECT | FLAGS_OF_SHARED_TARGET);
    return is_for_shared_object(flags->arguments) ? digest | FLAGS_FOR_SHARED_OBJECT : digest;
}

bool flags_are_of_shared_target(const Flags *flags, const char *target)
{
    g_autofree char *name = g_strcanon(g_strdup(target), G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS, '_');
    g_autofree char *macro = g_strconcat("-D", name, "_EXPORTS", NULL);
    return g_ptr_array_find_with_equal_func(flags->arguments, macro, g_str_equal, NULL);
}
