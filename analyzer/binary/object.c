#include "analyzer/binary/object.h"

#include "db/base/error.h"
#include "db/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

enum { VERSION_INDEX_MASK = 0x7fff };

typedef struct {
    GElf_Shdr header;
    Elf_Data *data; /* NULL if there is no such section */
    gsize index;
} Section;

typedef struct {
    const char *path;
    guint64 size;
    Elf *elf;
    SharedObject *object;
    Section dynamic, symbols, symbol_versions, version_definitions;
    GHashTable *relocated;     /* the indices of symbols that relocations name */
    GHashTable *version_names; /* index to name */
    bool is_symbolic, is_executable;
    GError **error;
} Reader;

static bool fail_damaged(const Reader *reader, const char *part)
{
    return FAIL(reader->error, "%s is damaged: its %s cannot be read", reader->path, part);
}

static bool fail_truncated(const Reader *reader)
{
    return FAIL(reader->error,
                "%s is truncated: it ends after %" G_GUINT64_FORMAT " bytes; copy or build it again",
                reader->path, reader->size);
}

static bool fits(const Reader *reader, guint64 offset, guint64 size)
{
    return (offset <= reader->size && size <= reader->size - offset) || fail_truncated(reader);
}

static bool check_magic(const Reader *reader, int descriptor)
{
    static const char *const others[][2] = {
        {"!<arch>", "a static archive"},
        {"MZ", "a Windows binary"},
        {"\xcf\xfa\xed\xfe", "a macOS binary"},
        {"\xca\xfe\xba\xbe", "a macOS binary"},
        {"/* GNU ld", "a linker script; name the file that it lists"},
        {"INPUT", "a linker script; name the file that it lists"},
    };
    char start[16] = {0};
    if (pread(descriptor, start, sizeof start - 1, 0) < 0)
        return FAIL(reader->error, "cannot read %s: %s", reader->path, g_strerror(errno));
    if (g_str_has_prefix(start, ELFMAG))
        return fits(reader, 0, sizeof(Elf64_Ehdr));
    const char *kind = reader->size ? NULL : "empty";
    for (gsize i = 0; i < G_N_ELEMENTS(others); i++)
        kind = g_str_has_prefix(start, others[i][0]) ? others[i][1] : kind;
    return FAIL(reader->error, "%s is not an ELF shared object%s%s", reader->path, kind ? ": it is " : "",
                kind ? kind : "");
}

static bool fail_not_shared(const Reader *reader, int type)
{
    const char *kind = type == ET_REL    ? "an object file"
                       : type == ET_EXEC ? "a program"
                                         : "another kind of ELF file";
    return FAIL(reader->error, "%s is not a shared object: it is %s", reader->path, kind);
}

static bool read_header(Reader *reader)
{
    GElf_Ehdr header;
    if (!reader->elf || !gelf_getehdr(reader->elf, &header))
        return fail_damaged(reader, "header");
    if (header.e_type != ET_DYN)
        return fail_not_shared(reader, header.e_type);
    if (header.e_shoff == 0)
        return FAIL(reader->error, "%s has had its section headers removed; name a copy that has them",
                    reader->path);
    reader->object->target =
        (guint32)header.e_machine << 16 | header.e_ident[EI_CLASS] << 8 | header.e_ident[EI_DATA];
    return fits(reader, header.e_shoff, (guint64)MAX(header.e_shnum, 1) * header.e_shentsize);
}

static Section *section_of_type(Reader *reader, guint32 type)
{
    switch (type) {
    case SHT_DYNAMIC:
        return &reader->dynamic;
    case SHT_DYNSYM:
        return &reader->symbols;
    case SHT_GNU_versym:
        return &reader->symbol_versions;
    case SHT_GNU_verdef:
        return &reader->version_definitions;
    default:
        return NULL;
    }
}

static bool find_sections(Reader *reader)
{
    for (Elf_Scn *scn = elf_nextscn(reader->elf, NULL); scn; scn = elf_nextscn(reader->elf, scn)) {
        GElf_Shdr header;
        if (!gelf_getshdr(scn, &header))
            return fail_damaged(reader, "section headers");
        if (header.sh_type != SHT_NOBITS && !fits(reader, header.sh_offset, header.sh_size))
            return false;
        Section *section = section_of_type(reader, header.sh_type);
        if (!section)
            continue;
        *section = (Section){header, elf_getdata(scn, NULL), elf_ndxscn(scn)};
        if (!section->data)
            return fail_damaged(reader, "dynamic sections");
    }
    return (reader->dynamic.data && reader->symbols.data) ||
           FAIL(reader->error, "%s has no dynamic symbols: it is damaged, or holds only debug information",
                reader->path);
}

static const char *string_in(const Reader *reader, const Section *section, guint64 offset)
{
    return elf_strptr(reader->elf, section->header.sh_link, offset);
}

/* Where the text of a tag that counts once is kept, or NULL. */
static char **field_for(SharedObject *object, gint64 tag)
{
    switch (tag) {
    case DT_SONAME:
        return &object->soname;
    case DT_RPATH:
        return &object->rpath;
    case DT_RUNPATH:
        return &object->runpath;
    default:
        return NULL;
    }
}

static bool read_dynamic_entry(Reader *reader, const GElf_Dyn *entry)
{
    SharedObject *object = reader->object;
    gint64 tag = entry->d_tag;
    reader->is_symbolic |= tag == DT_SYMBOLIC || (tag == DT_FLAGS && entry->d_un.d_val & DF_SYMBOLIC);
    reader->is_executable |= tag == DT_FLAGS_1 && entry->d_un.d_val & DF_1_PIE;
    object->library->stays_loaded |= tag == DT_FLAGS_1 && entry->d_un.d_val & DF_1_NODELETE;
    char **field = field_for(object, tag);
    if (!field && tag != DT_NEEDED)
        return true;
    const char *text = string_in(reader, &reader->dynamic, entry->d_un.d_val);
    if (!text)
        return fail_damaged(reader, "dynamic section");
    if (!field)
        g_ptr_array_add(object->needed, g_strdup(text));
    else if (!*field)
        *field = g_strdup(text);
    return true;
}

static bool read_dynamic(Reader *reader)
{
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(reader->dynamic.data, i, &entry) && entry.d_tag != DT_NULL; i++)
        if (!read_dynamic_entry(reader, &entry))
            return false;
    return !reader->is_executable || fail_not_shared(reader, ET_EXEC);
}

static void note_relocations(Reader *reader, Elf_Data *data, bool has_addends)
{
    GElf_Rela with_addend;
    GElf_Rel plain;
    for (int i = 0;
         has_addends ? gelf_getrela(data, i, &with_addend) != NULL : gelf_getrel(data, i, &plain) != NULL;
         i++) {
        guint symbol = GELF_R_SYM(has_addends ? with_addend.r_info : plain.r_info);
        if (symbol)
            g_hash_table_add(reader->relocated, GUINT_TO_POINTER(symbol));
    }
}

static void read_relocations(Reader *reader)
{
    for (Elf_Scn *scn = elf_nextscn(reader->elf, NULL); scn; scn = elf_nextscn(reader->elf, scn)) {
        GElf_Shdr header;
        if (gelf_getshdr(scn, &header) && header.sh_link == reader->symbols.index &&
            (header.sh_type == SHT_REL || header.sh_type == SHT_RELA))
            note_relocations(reader, elf_getdata(scn, NULL), header.sh_type == SHT_RELA);
    }
}

/* Entries are chained by offsets, which libelf leaves to its caller to keep aligned. */
static bool is_entry_offset(guint64 offset)
{
    return offset <= G_MAXINT32 && offset % sizeof(GElf_Word) == 0;
}

static bool read_version_names(Reader *reader)
{
    const Section *section = &reader->version_definitions;
    for (guint64 offset = 0; section->data;) {
        GElf_Verdef definition;
        GElf_Verdaux first;
        if (!is_entry_offset(offset) || !gelf_getverdef(section->data, (int)offset, &definition) ||
            !is_entry_offset(offset + definition.vd_aux) ||
            !gelf_getverdaux(section->data, (int)(offset + definition.vd_aux), &first))
            return fail_damaged(reader, "symbol versions");
        if (!(definition.vd_flags & VER_FLG_BASE))
            g_hash_table_insert(reader->version_names, GUINT_TO_POINTER(definition.vd_ndx),
                                (void *)string_in(reader, section, first.vda_name));
        if (definition.vd_next == 0)
            break;
        offset += definition.vd_next;
    }
    return true;
}

static const char *version_of(const Reader *reader, int index)
{
    GElf_Versym version = 0;
    if (!reader->symbol_versions.data || !gelf_getversym(reader->symbol_versions.data, index, &version))
        return NULL;
    return g_hash_table_lookup(reader->version_names, GUINT_TO_POINTER(version & VERSION_INDEX_MASK));
}

/* Some linkers export their own markers, such as _end and _init, from every object. */
static bool is_marker(const GElf_Sym *symbol, const char *name)
{
    return symbol->st_shndx == SHN_ABS || strcmp(name, "_init") == 0 || strcmp(name, "_fini") == 0 ||
           (GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE && name[0] == '_');
}

static void add_export(Reader *reader, int index, const GElf_Sym *symbol, const char *name)
{
    int visibility = GELF_ST_VISIBILITY(symbol->st_other);
    int type = GELF_ST_TYPE(symbol->st_info);
    if (visibility == STV_HIDDEN || visibility == STV_INTERNAL || is_marker(symbol, name))
        return;
    LibraryExport *export = g_new0(LibraryExport, 1);
    export->name = g_utf8_make_valid(name, -1);
    export->version = g_strdup(version_of(reader, index));
    export->is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
    export->is_strong = GELF_ST_BIND(symbol->st_info) == STB_GLOBAL;
    export->is_self_imported = visibility == STV_DEFAULT && !reader->is_symbolic &&
                               g_hash_table_contains(reader->relocated, GINT_TO_POINTER(index));
    reader->object->library->stays_loaded |=
        GELF_ST_BIND(symbol->st_info) == STB_GNU_UNIQUE && export->is_self_imported;
    g_ptr_array_add(reader->object->library->exports, export);
}

static int compare_exports(const void *a, const void *b)
{
    const LibraryExport *left = *(LibraryExport *const *)a;
    const LibraryExport *right = *(LibraryExport *const *)b;
    int order = strcmp(left->name, right->name);
    return order ? order : g_strcmp0(left->version, right->version);
}

static bool read_symbols(Reader *reader)
{
    Library *library = reader->object->library;
    read_relocations(reader);
    GElf_Sym symbol;
    for (int i = 1; gelf_getsym(reader->symbols.data, i, &symbol); i++) {
        const char *name = string_in(reader, &reader->symbols, symbol.st_name);
        if (!name)
            return fail_damaged(reader, "symbol names");
        if (!*name || GELF_ST_BIND(symbol.st_info) == STB_LOCAL)
            continue;
        if (symbol.st_shndx == SHN_UNDEF)
            g_ptr_array_add(library->imports, g_utf8_make_valid(name, -1));
        else
            add_export(reader, i, &symbol, name);
    }
    g_ptr_array_sort(library->exports, compare_exports);
    strings_sort(library->imports);
    return true;
}

static bool read_descriptor(int descriptor, const char *path, SharedObject *object, GError **error)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return FAIL(error, "%s is not a shared object: it is not a regular file", path);
    g_autoptr(GHashTable) relocated = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) version_names = g_hash_table_new(NULL, NULL);
    Reader reader = {.path = path,
                     .size = status.st_size,
                     .object = object,
                     .relocated = relocated,
                     .version_names = version_names,
                     .error = error};
    if (!check_magic(&reader, descriptor))
        return false;
    elf_version(EV_CURRENT);
    reader.elf = elf_begin(descriptor, ELF_C_READ, NULL); /* not mapped: a build may be rewriting the file */
    bool ok = read_header(&reader) && find_sections(&reader) && read_dynamic(&reader) &&
              read_version_names(&reader) && read_symbols(&reader);
    elf_end(reader.elf);
    return ok;
}

static void export_free(LibraryExport *export)
{
    g_free(export->name);
    g_free(export->version);
    g_free(export);
}

static SharedObject *shared_object_new(const char *path)
{
    SharedObject *object = g_new0(SharedObject, 1);
    object->file = g_canonicalize_filename(path, NULL);
    object->needed = g_ptr_array_new_with_free_func(g_free);
    object->library = g_new0(Library, 1);
    object->library->needed = g_ptr_array_new();
    object->library->exports = g_ptr_array_new_with_free_func((GDestroyNotify)export_free);
    object->library->imports = g_ptr_array_new_with_free_func(g_free);
    return object;
}

SharedObject *shared_object_read(const char *path, GError **error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        (void)FAIL(error, "cannot read the library %s: %s", path, g_strerror(errno));
        return NULL;
    }
    g_autoptr(SharedObject) object = shared_object_new(path);
    bool ok = read_descriptor(descriptor, path, object, error);
    close(descriptor);
    return ok ? g_steal_pointer(&object) : NULL;
}

void library_free(Library *library)
{
    if (!library)
        return;
    g_free(library->path);
    g_ptr_array_unref(library->needed);
    g_ptr_array_unref(library->exports);
    g_ptr_array_unref(library->imports);
    g_free(library);
}

void shared_object_free(SharedObject *object)
{
    if (!object)
        return;
    library_free(object->library);
    g_free(object->file);
    g_free(object->soname);
    g_free(object->rpath);
    g_free(object->runpath);
    g_ptr_array_unref(object->needed);
    g_free(object);
}
