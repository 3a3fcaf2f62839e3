#include "analyzer/extract/worker/parse.h"

#include "db/base/paths.h"

#include <string.h>

#define SCAN_FILE GENERATED_PREFIX "scan"
#define GPU_PRELUDE_FILE (GENERATED_PREFIX "gpu.h")

static const char gpu_prelude[] = {
#include "analyzer/extract/worker/gpu_prelude.txt.inc"
};

/* A command of GCC's has this folder before clang's headers, and GCC's after them. Where it is hosted,
 * clang's stdatomic.h would hand over to GCC's, which it cannot parse. */
#define GCC_GUARD_FOLDER GENERATED_PREFIX "gcc"
static const char atomics_guard[] = "#if __cplusplus > 202002L\n"
                                    "#include <atomic>\n"
                                    "#endif\n"
                                    "#include <stdint.h>\n"
                                    "#pragma push_macro(\"__STDC_HOSTED__\")\n"
                                    "#undef __STDC_HOSTED__\n"
                                    "#include_next <stdatomic.h>\n"
                                    "#pragma pop_macro(\"__STDC_HOSTED__\")\n";

/* -Wno-everything also turns off the warnings that are errors by default, which -w does not. */
static const char *const own_flags[] = {"-Wno-everything", "-ferror-limit=0", "-fno-spell-checking",
                                        "-fbracket-depth=65536", "--no-default-config"};

typedef struct {
    char *text;
    gsize size;
    guint64 hash;
} Content;

struct Session {
    CXIndex index;
    FileTree *tree;
    GHashTable *real_paths;
    GHashTable *disk_files;  /* Content *, by real path */
    GHashTable *outlines;    /* Outline *, by the hash of the content */
    char *bundled_resources; /* or NULL */
};

static void content_free(void *data)
{
    g_free(((Content *)data)->text);
    g_free(data);
}

/* Where the tarball has Clang's built-in headers. Left to itself, Debian's libclang would search them last.
 */
static char *find_bundled_resources(void)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = self ? g_canonicalize_filename("../../../lib/exitlint/lib/clang", self) : NULL;
    g_autoptr(GDir) versions = folder ? g_dir_open(folder, 0, NULL) : NULL;
    const char *version = versions ? g_dir_read_name(versions) : NULL;
    return version ? g_build_filename(folder, version, NULL) : NULL;
}

Session *session_new(FileTree *tree)
{
    Session *session = g_new(Session, 1);
    /* Excluding a precompiled header's declarations also puts a unit's instantiations among its children. */
    *session = (Session){clang_createIndex(true, false),
                         tree,
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, content_free),
                         g_hash_table_new_full(NULL, NULL, NULL, outline_free),
                         find_bundled_resources()};
    return session;
}

void session_free(Session *session)
{
    clang_disposeIndex(session->index);
    g_hash_table_unref(session->real_paths);
    g_hash_table_unref(session->disk_files);
    g_hash_table_unref(session->outlines);
    g_free(session->bundled_resources);
    g_free(session);
}

FileTree *session_tree(const Session *session)
{
    return session->tree;
}

const char *session_real_path(Session *session, const char *path)
{
    char *real = g_hash_table_lookup(session->real_paths, path);
    if (!real) {
        g_autofree char *whole = path_absolute("/", path);
        real = file_tree_real(session->tree, whole);
        g_hash_table_insert(session->real_paths, g_strdup(path), real);
    }
    return real;
}

const char *parse_string(Parse *parse, CXString string)
{
    const char *text = clang_getCString(string);
    text = arena_string(parse->arena, text ? text : "");
    clang_disposeString(string);
    return text;
}

static bool is_toolchain_path(const char *root, const char *real)
{
    static const char *const parts[] = {"/usr/include/", "/usr/lib/", "/include/c++/", "/lib/clang/",
                                        "/lib/gcc/"};
    for (guint i = 0; !path_below(root, real) && i < G_N_ELEMENTS(parts); i++)
        if (strstr(real, parts[i]))
            return true;
    return false;
}

SourceFile *parse_file(Parse *parse, CXFile handle)
{
    SourceFile *file = g_hash_table_lookup(parse->files_by_handle, handle);
    if (file || !handle)
        return file;
    const Request *request = parse->request;
    const char *name = parse_string(parse, clang_getFileName(handle));
    const char *real = session_real_path(parse->session, name);
    const char *below = path_below(request->root, real);
    const char *stored = below ? below : real;
    guint64 key = input_digest(stored, 0);
    /* Clang has a handle for each spelling of a file's name. */
    file = g_hash_table_lookup(parse->files_by_path, real);
    if (!file) {
        file = ARENA_NEW(parse->arena, SourceFile, 1);
        *file = (SourceFile){handle, name, real, stored, key, .index = parse->files->len};
        file->is_toolchain = is_toolchain_path(request->root, real);
        file->is_generated = g_str_has_prefix(name, GENERATED_PREFIX) ||
                             (request->kind == JOB_PRECOMPILE && g_str_has_prefix(name, request->output));
        g_ptr_array_add(parse->files, file);
        g_hash_table_insert(parse->files_by_path, (char *)real, file);
    }
    g_hash_table_insert(parse->files_by_handle, handle, file);
    return file;
}

SourceFile *parse_file_at(Parse *parse, CXSourceLocation location, unsigned *offset)
{
    CXFile handle = NULL;
    clang_getFileLocation(location, &handle, NULL, NULL, offset);
    return parse_file(parse, handle);
}

static const Content *disk_content(Session *session, const char *path)
{
    Content *content = g_hash_table_lookup(session->disk_files, path);
    if (!content) {
        content = g_new0(Content, 1);
        if (g_file_get_contents(path, &content->text, &content->size, NULL))
            content->hash = content_hash(content->text, content->size);
        g_hash_table_insert(session->disk_files, g_strdup(path), content);
    }
    return content;
}

/* libclang searches the whole unit for a file's buffer, so the many that nobody edits are read once instead.
 * So are the headers of a scan: if one is edited meanwhile, the parse does not agree with it. */
const char *file_text(Parse *parse, SourceFile *file)
{
    if (file->text)
        return file->text;
    if (file->is_toolchain || (parse->is_scan && file->includer && !file->includer->is_generated)) {
        const Content *content = disk_content(parse->session, file->real);
        file->text = content->text;
        file->size = content->size;
        file->hash = content->hash;
    } else {
        file->text = clang_getFileContents(parse->unit, file->handle, &file->size);
        file->hash = file->text ? content_hash(file->text, file->size) : 0;
    }
    file->text = file->text ? file->text : "";
    return file->text;
}

const Outline *file_outline(Parse *parse, SourceFile *file)
{
    if (file->outline)
        return file->outline;
    const char *text = file_text(parse, file);
    Outline *outline = g_hash_table_lookup(parse->session->outlines, GSIZE_TO_POINTER(file->hash));
    if (!outline) {
        outline = outline_new(text, file->size);
        g_hash_table_insert(parse->session->outlines, GSIZE_TO_POINTER(file->hash), outline);
    }
    return file->outline = outline;
}

static void note_inclusion(CXFile handle, CXSourceLocation *stack, unsigned depth, CXClientData data)
{
    SourceFile *file = parse_file(data, handle);
    if (!file || file->entry_count++ > 0)
        return;
    file->is_entered = true;
    if (depth > 0) {
        file->directive = stack[0];
        file->includer = parse_file_at(data, stack[0], NULL);
    }
}

/* libclang gives no unit and no reason for a flag value that it does not know. Each attempt drops more. */
enum { WITHOUT_CPU = 1, WITHOUT_MACHINE, WITHOUT_TARGET, WITHOUT_FEATURES, ATTEMPT_COUNT };

static bool is_dropped(const char *flag, int attempt)
{
    if (g_str_has_prefix(flag, "-m"))
        return attempt >= (strchr(flag, '=') ? WITHOUT_CPU : WITHOUT_MACHINE);
    if (g_str_has_prefix(flag, "--target="))
        return attempt >= WITHOUT_TARGET;
    return attempt >= WITHOUT_FEATURES &&
           (g_str_has_prefix(flag, "-f") || g_str_has_prefix(flag, "-stdlib="));
}

typedef struct {
    const char *main_file;
    GPtrArray *words; /* char *, after the request's flags */
    GArray *unsaved;  /* struct CXUnsavedFile */
    unsigned options;
} Invocation;

static void add_words(Invocation *invocation, const char *const *words)
{
    for (; *words; words++)
        g_ptr_array_add(invocation->words, (char *)*words);
}

#define ADD_WORDS(invocation, ...) add_words((invocation), (const char *const[]){__VA_ARGS__, NULL})

static void add_unsaved(Invocation *invocation, const char *path, const char *data, gsize size)
{
    g_array_append_val(invocation->unsaved, ((struct CXUnsavedFile){path, data, size}));
}

static const char *join(Parse *parse, const char *first, const char *second)
{
    g_autofree char *text = g_strconcat(first, second, NULL);
    return arena_string(parse->arena, text);
}

static GString *forced_directives(const Request *request)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < request->forced->len; i++)
        g_string_append_printf(text, "#include \"%s\"\n", (const char *)request->forced->pdata[i]);
    return text;
}

/* Through -Xclang, so that the driver does not pick up a precompiled header that the build left there. */
static void prepare_alone(const Request *request, Invocation *invocation)
{
    if (*request->link)
        invocation->main_file = request->link;
    if (g_ptr_array_find_with_equal_func(request->arguments, "-nogpuinc", g_str_equal, NULL)) {
        add_unsaved(invocation, GPU_PRELUDE_FILE, gpu_prelude, sizeof gpu_prelude - 1);
        ADD_WORDS(invocation, "-Xclang", "-include", "-Xclang", GPU_PRELUDE_FILE);
    }
    for (guint i = 0; i < request->forced->len; i++)
        ADD_WORDS(invocation, "-Xclang", "-include", "-Xclang", request->forced->pdata[i]);
}

/* libclang cannot just preprocess. But it passes over a skipped function body token by token, so the whole
 * unit is included into one. */
static void prepare_scan(Parse *parse, Invocation *invocation)
{
    g_autoptr(GString) text = g_string_prepend(forced_directives(parse->request), "void scan() {\n");
    g_string_append_printf(text, "%s#include \"%s\"\n}\n", parse->request->includes, parse->request->source);
    invocation->main_file = SCAN_FILE;
    invocation->options |= CXTranslationUnit_SkipFunctionBodies;
    add_unsaved(invocation, SCAN_FILE, arena_string(parse->arena, text->str), text->len);
}

static bool prepare_precompile(Parse *parse, Invocation *invocation)
{
    const Request *request = parse->request;
    g_autoptr(GString) text = forced_directives(request);
    g_string_append(text, request->includes);
    invocation->main_file = join(parse, request->output, PCH_SOURCE);
    invocation->options |= CXTranslationUnit_ForSerialization;
    ADD_WORDS(invocation, "-x", join(parse, request->language, "-header"), "-fpch-instantiate-templates");
    return g_file_set_contents_full(invocation->main_file, text->str, (gssize)text->len,
                                    G_FILE_SET_CONTENTS_NONE, 0666, NULL);
}

static bool prepare(Parse *parse, ParseMode mode, Invocation *invocation)
{
    const Request *request = parse->request;
    for (guint i = 0; i < G_N_ELEMENTS(own_flags); i++)
        ADD_WORDS(invocation, own_flags[i]);
    if (parse->session->bundled_resources)
        ADD_WORDS(invocation, "-resource-dir", parse->session->bundled_resources);
    add_unsaved(invocation, GCC_GUARD_FOLDER "/stdatomic.h", atomics_guard, sizeof atomics_guard - 1);
    if (mode != PARSE_ALONE)
        invocation->options |= CXTranslationUnit_DetailedPreprocessingRecord;
    /* Clang would judge the header by time stamps. The indexer has done so by content. */
    if (mode == PARSE_WITH_HEADER)
        ADD_WORDS(invocation, "-include-pch", join(parse, request->header, PCH_BINARY), "-Xclang",
                  "-fno-validate-pch");
    if (mode == PARSE_PRECOMPILE)
        return prepare_precompile(parse, invocation);
    ADD_WORDS(invocation, "-x", request->language);
    if (mode == PARSE_SCAN)
        prepare_scan(parse, invocation);
    else if (mode == PARSE_ALONE)
        prepare_alone(request, invocation);
    return true;
}

static void attempt_parse(Parse *parse, const Invocation *invocation, int attempt)
{
    const GPtrArray *flags = parse->request->arguments;
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    bool differs = attempt == 0;
    for (guint i = 0; i < flags->len; i++) {
        if (!is_dropped(flags->pdata[i], attempt))
            g_ptr_array_add(words, flags->pdata[i]);
        else
            differs |= !is_dropped(flags->pdata[i], attempt - 1);
    }
    g_ptr_array_extend(words, invocation->words, NULL, NULL);
    if (differs)
        clang_parseTranslationUnit2(parse->session->index, invocation->main_file,
                                    (const char *const *)words->pdata, (int)words->len,
                                    (struct CXUnsavedFile *)invocation->unsaved->data,
                                    invocation->unsaved->len, invocation->options, &parse->unit);
}

Parse *parse_new(Session *session, const Request *request, ParseMode mode, const GArray *in_memory)
{
    g_autoptr(Parse) parse = g_new(Parse, 1);
    *parse = (Parse){session,
                     request,
                     NULL,
                     arena_new(),
                     g_ptr_array_new(),
                     g_hash_table_new(NULL, NULL),
                     g_hash_table_new(g_str_hash, g_str_equal),
                     g_array_new(false, false, sizeof(Access)),
                     mode == PARSE_SCAN};
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_autoptr(GArray) unsaved = g_array_new(false, false, sizeof(struct CXUnsavedFile));
    Invocation invocation = {request->source, words, unsaved, CXTranslationUnit_KeepGoing};
    for (guint i = 0; in_memory && i < in_memory->len; i++) {
        const MemoryFile *file = &g_array_index(in_memory, MemoryFile, i);
        add_unsaved(&invocation, file->path, file->data, file->size);
    }
    if (!prepare(parse, mode, &invocation))
        return NULL;
    Watch watch = {parse->arena, parse->accesses};
    watch_start(&watch);
    for (int attempt = 0; attempt < ATTEMPT_COUNT && !parse->unit; attempt++)
        attempt_parse(parse, &invocation, attempt);
    watch_stop();
    if (!parse->unit)
        return NULL;
    clang_getInclusions(parse->unit, note_inclusion, parse);
    return g_steal_pointer(&parse);
}

void parse_free(Parse *parse)
{
    clang_disposeTranslationUnit(parse->unit);
    arena_free(parse->arena);
    g_ptr_array_unref(parse->files);
    g_hash_table_unref(parse->files_by_handle);
    g_hash_table_unref(parse->files_by_path);
    g_array_unref(parse->accesses);
    g_free(parse);
}
