#include "analyzer/extract/worker/pch/meaning.h"

#include "analyzer/extract/cursor.h"
#include "analyzer/extract/worker/pch/macros.h"
#include "analyzer/extract/worker/pch/order.h"
#include "db/base/paths.h"

#include <string.h>
#include <xxhash.h>

/* Measured on template-heavy code: most of a standard header is declarations and uninstantiated templates. */
#define PROJECT_WEIGHT 5

enum { IN_LINKAGE = 1 };

typedef struct {
    unsigned start, end;
} Span;

/* What is gathered about one SourceFile. */
typedef struct {
    guint64 marks;   /* their sum */
    guint64 context; /* 0 if it could as well be included at the very start */
    GArray *needs;   /* guint: the files that it includes, or whose macros it uses */
    GArray *skipped; /* Span: its inactive branches, in any of its inclusions; or NULL */
    const char *directive;
    guint mentions; /* how many of its Outline.mentions have been passed */
    bool is_met, is_system, knows_system;
    bool follows_code; /* it comes after declarations of its includer, which it may be meant to see */
} Notes;

struct Meaning {
    Macros *macros;
    GArray *marks;   /* guint64 */
    GArray *entered; /* guint64: the keys of the project files that have been read */
    guint64 counted; /* the uses of __COUNTER__ so far */
    int pushes;      /* the #pragmas in force that a header or a macro has left */

    Parse *parse;
    GArray *notes;      /* Notes, by SourceFile.index */
    GHashTable *files;  /* SourceFile *, by key */
    GHashTable *missed; /* by a macro's name: a SourceFile that found it not defined */
    GPtrArray *open;    /* SourceFile *: the project files that are being read */
};

static void notes_clear(void *data)
{
    g_clear_pointer(&((Notes *)data)->needs, g_array_unref);
    g_clear_pointer(&((Notes *)data)->skipped, g_array_unref);
}

Meaning *meaning_new(void)
{
    Meaning *meaning = g_new(Meaning, 1);
    *meaning = (Meaning){macros_new(),
                         g_array_new(false, false, sizeof(guint64)),
                         g_array_new(false, false, sizeof(guint64)),
                         .notes = g_array_new(false, true, sizeof(Notes)),
                         .files = g_hash_table_new(g_int64_hash, g_int64_equal),
                         .missed = g_hash_table_new(g_str_hash, g_str_equal),
                         .open = g_ptr_array_new()};
    g_array_set_clear_func(meaning->notes, notes_clear);
    return meaning;
}

void meaning_free(Meaning *meaning)
{
    macros_free(meaning->macros);
    g_array_unref(meaning->marks);
    g_array_unref(meaning->entered);
    g_array_unref(meaning->notes);
    g_hash_table_unref(meaning->files);
    g_hash_table_unref(meaning->missed);
    g_ptr_array_unref(meaning->open);
    g_free(meaning);
}

void meaning_put(const Meaning *meaning, GByteArray *bytes)
{
    macros_put(meaning->macros, bytes);
    put_hashes(bytes, meaning->marks);
    put_hashes(bytes, meaning->entered);
    bytes_put_key(bytes, meaning->counted);
}

void meaning_read(Meaning *meaning, Reader *reader)
{
    macros_read(meaning->macros, reader);
    g_array_unref(meaning->marks);
    meaning->marks = read_hashes(reader);
    g_array_unref(meaning->entered);
    meaning->entered = read_hashes(reader);
    meaning->counted = reader_key(reader);
}

static Notes *notes_of(const Meaning *meaning, const SourceFile *file)
{
    if (file->index >= meaning->notes->len)
        g_array_set_size(meaning->notes, file->index + 1);
    return &g_array_index(meaning->notes, Notes, file->index);
}

static guint64 mix(guint64 first, guint64 second, guint64 third)
{
    const guint64 parts[] = {first, second, third};
    return XXH3_64bits(parts, sizeof parts);
}

static guint64 mark(Meaning *meaning, const SourceFile *file, guint64 place, guint64 what)
{
    guint64 hash = mix(file->key, place, what);
    g_array_append_val(meaning->marks, hash);
    /* How often a toolchain's file is entered depends on the order, so a repeated mark must add nothing. */
    Notes *notes = notes_of(meaning, file);
    notes->marks = file->is_toolchain ? notes->marks | (guint64)1 << hash % 64 : notes->marks + hash;
    return hash;
}

static void need(const Meaning *meaning, const SourceFile *file, const SourceFile *needed)
{
    Notes *notes = notes_of(meaning, file);
    if (!notes->needs)
        notes->needs = g_array_new(false, false, sizeof(guint));
    if (notes->needs->len == 0 || g_array_index(notes->needs, guint, notes->needs->len - 1) != needed->index)
        g_array_append_val(notes->needs, needed->index);
}

static unsigned end_of(CXCursor cursor)
{
    unsigned end = 0;
    clang_getFileLocation(clang_getRangeEnd(clang_getCursorExtent(cursor)), NULL, NULL, NULL, &end);
    return end;
}

/* How many of a file's inclusions passed over `offset`, in a branch that starts at or after `from`. */
static guint count_skips(const Notes *notes, unsigned from, unsigned offset)
{
    guint count = 0;
    for (guint i = 0; notes->skipped && i < notes->skipped->len; i++) {
        Span span = g_array_index(notes->skipped, Span, i);
        count += from <= span.start && span.start < offset && offset < span.end;
    }
    return count;
}

/* Clang does not tell which inclusion of a file a branch was skipped in. */
static void note_removal(const Meaning *meaning, SourceFile *file, const OutlineMention *mention,
                         Macro *macro)
{
    const Notes *notes = notes_of(meaning, file);
    guint entries = file_is_read_once(meaning->parse, file) ? 1 : file->entry_count;
    if (count_skips(notes, 0, mention->offset) >= entries ||
        (macro->is_removed && mention->kind == MENTION_UNDEF))
        return;
    bool is_own = macro->file == file->key && macro->offset < mention->offset;
    macro->is_removed =
        mention->kind == MENTION_UNDEF && !count_skips(notes, is_own ? macro->offset : 0, mention->offset);
    macro->doubts += !macro->is_removed;
    macros_touch(meaning->macros, macro);
}

static void pass_mentions(const Meaning *meaning, SourceFile *file, unsigned offset)
{
    const GArray *mentions = file_outline(meaning->parse, file)->mentions;
    Notes *notes = notes_of(meaning, file);
    for (; notes->mentions < mentions->len; notes->mentions++) {
        const OutlineMention *mention = &g_array_index(mentions, OutlineMention, notes->mentions);
        if (mention->offset > offset)
            break;
        Macro *macro = macros_find(meaning->macros, mention->name);
        if (macro && mention->kind != MENTION_TEST)
            note_removal(meaning, file, mention, macro);
        else if (!macro && mention->kind == MENTION_TEST && !count_skips(notes, 0, mention->offset))
            g_hash_table_insert(meaning->missed, mention->name, file);
    }
}

/* Clang records neither #undef nor a test of what is not defined, so this follows the text up to a place that
 * it does record. */
static void advance(const Meaning *meaning, SourceFile *file, unsigned offset)
{
    GPtrArray *open = meaning->open;
    while (open->len > 0 && open->pdata[open->len - 1] != file)
        pass_mentions(meaning, g_ptr_array_steal_index(open, open->len - 1), G_MAXUINT);
    if (file && open->len == 0)
        g_ptr_array_add(open, file);
    if (file)
        pass_mentions(meaning, file, offset);
}

/* A header that defines what an earlier one found missing is only of use behind that one. */
static void note_late_definition(const Meaning *meaning, const SourceFile *file, const char *text)
{
    g_autofree char *name = g_strndup(text, identifier_length(text));
    const SourceFile *earlier = g_hash_table_lookup(meaning->missed, name);
    if (!earlier || earlier == file)
        return;
    g_hash_table_remove(meaning->missed, name);
    notes_of(meaning, file)->marks += earlier->key;
    need(meaning, file, earlier);
}

/* Projects redefine the standard library's macro for its visibility, which no fact depends on. */
static bool is_visibility(const Meaning *meaning, const Macro *macro)
{
    static const char only_visibility[] =
        "^\\w+(\\(\\w*\\))?\\s*(__attribute__\\s*\\(\\(\\s*_*visibility_*\\s*\\([^()]*\\)\\s*\\)\\))?$";
    if (!macro->is_projects && !memmem(macro->text, macro->size, "visibility", strlen("visibility")))
        return false;
    const Macro *earlier = macro->is_projects ? macros_find(meaning->macros, macro->text) : NULL;
    if (macro->is_projects && !(earlier && earlier->is_visibility))
        return false;
    g_autofree char *text = g_strndup(macro->text, macro->size);
    return g_regex_match_simple(only_visibility, text, G_REGEX_RAW, 0);
}

static void note_definition(Meaning *meaning, CXCursor cursor, SourceFile *file, unsigned offset)
{
    const char *text = file ? file_text(meaning->parse, file) : "";
    unsigned end = file ? end_of(cursor) : 0;
    Macro macro = {
        .offset = offset, .file = file ? file->key : 0, .is_projects = file && !file->is_toolchain};
    if (file && offset < end && end <= file->size) {
        macro.text = text + offset;
        macro.size = end - offset;
    } else {
        macro.text = parse_string(meaning->parse, clang_getCursorSpelling(cursor));
        macro.size = (guint32)strlen(macro.text);
        const Macro *flag = macros_find(meaning->macros, macro.text);
        if (flag && flag->is_flag)
            return;
    }
    macro.is_visibility = is_visibility(meaning, &macro);
    macros_define(meaning->macros, &macro);
    if (file && meaning->parse->request->kind == JOB_SCAN)
        note_late_definition(meaning, file, macro.text);
}

/* A macro can end in the name of another, which takes what follows as its arguments. */
static const char *after_parentheses(const char *text)
{
    const char *at = text + strspn(text, " \t");
    if (*at != '(')
        return text;
    for (int depth = 0; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        if (depth == 0)
            break;
    }
    return at;
}

/* Clang records an expansion for #ifdef and defined() too, if the macro is defined. */
static void note_use(Meaning *meaning, CXCursor cursor, SourceFile *file, unsigned offset)
{
    const char *text = file_text(meaning->parse, file);
    const char *use = text + MIN(offset, file->size);
    const Macro *macro = macros_find(meaning->macros, use);
    if (file->is_toolchain && (!macro || !macro->is_projects || macro->is_visibility))
        return;
    /* An include guard, met when a file is entered again. */
    if (macro && macro->file == file->key && macro->offset > offset)
        return;
    const char *end = after_parentheses(text + MIN(end_of(cursor), file->size));
    Expansion expansion = macros_expand(meaning->macros, use, (gsize)(MAX(end, use) - use));
    guint64 hash = mark(meaning, file, offset,
                        expansion.hash + (expansion.counts ? meaning->counted : 0) +
                            (expansion.locates ? meaning->parse->request->kind : 0));
    meaning->counted += expansion.counts ? hash : 0;
    meaning->pushes += expansion.pushes;
    const SourceFile *home =
        macro && macro->is_projects ? g_hash_table_lookup(meaning->files, &macro->file) : NULL;
    if (home)
        need(meaning, file, home);
}

/* A file that its includer finds beside itself is named by its path. That would make it no system header. */
static const char *directive_for(Parse *parse, CXCursor include, SourceFile *includer, const SourceFile *file,
                                 bool is_system)
{
    const char *name = parse_string(parse, clang_getCursorSpelling(include));
    unsigned end = end_of(include);
    const char *text = file_text(parse, includer);
    g_autofree char *folder = g_path_get_dirname(includer->name);
    g_autofree char *beside = path_absolute(folder, name);
    g_autofree char *directive = NULL;
    if (end > 0 && end <= includer->size && text[end - 1] != '"')
        directive = g_strdup_printf("#include <%s>\n", name);
    else if (!g_str_equal(session_real_path(parse->session, beside), file->real))
        directive = g_strdup_printf("#include \"%s\"\n", name);
    else if (!is_system && !clang_Location_isInSystemHeader(clang_getCursorLocation(include)))
        directive = g_strdup_printf("#include \"%s\"\n", beside);
    return directive ? arena_string(parse->arena, directive) : NULL;
}

static void note_context(Meaning *meaning, SourceFile *includer, unsigned offset, const SourceFile *file)
{
    const Outline *outline = file_outline(meaning->parse, includer);
    guint count = outline_includes_before(outline, offset + 1);
    const OutlineInclude *include =
        count ? &g_array_index(outline->includes, OutlineInclude, count - 1) : NULL;
    IncludeContext context = include && include->offset == offset ? include->context : CONTEXT_NESTED;
    Notes outer = *notes_of(meaning, includer);
    Notes *notes = notes_of(meaning, file);
    notes->follows_code = !file->is_toolchain && (outer.follows_code || context != CONTEXT_BARE);
    if (context == CONTEXT_NESTED || meaning->pushes || outer.context > IN_LINKAGE)
        notes->context = mix(includer->key, offset, outer.context);
    else if (!file->is_toolchain && (context == CONTEXT_LINKAGE || outer.context))
        notes->context = IN_LINKAGE;
}

static void enter(Meaning *meaning, SourceFile *includer, unsigned offset, SourceFile *file)
{
    bool is_first = !notes_of(meaning, file)->is_met;
    notes_of(meaning, file)->is_met = true;
    guint64 outer = notes_of(meaning, includer)->context;
    if (is_first && includer->is_toolchain)
        notes_of(meaning, file)->context = outer;
    else if (is_first && !includer->is_generated)
        note_context(meaning, includer, offset, file);
    if (file->is_toolchain || (!is_first && file_is_read_once(meaning->parse, file)))
        return;
    notes_of(meaning, file)->mentions = 0;
    g_ptr_array_add(meaning->open, file);
    if (!g_str_equal(file->real, meaning->parse->request->source))
        meaning->pushes += file_outline(meaning->parse, file)->pushes;
}

static void note_include(Meaning *meaning, CXCursor cursor, SourceFile *file, unsigned offset)
{
    SourceFile *included = parse_file(meaning->parse, clang_getIncludedFile(cursor));
    if (included)
        need(meaning, file, included);
    if (included && included->is_entered)
        enter(meaning, file, offset, included);
    if (file->is_toolchain || file->is_generated)
        return;
    mark(meaning, file, offset, included ? included->key : 0);
    if (included && meaning->parse->request->kind == JOB_SCAN && !notes_of(meaning, included)->directive)
        notes_of(meaning, included)->directive =
            directive_for(meaning->parse, cursor, file, included, notes_of(meaning, included)->is_system);
}

static enum CXChildVisitResult visit(CXCursor cursor, G_GNUC_UNUSED CXCursor parent, CXClientData data)
{
    Meaning *meaning = data;
    if (!clang_isPreprocessing(cursor.kind))
        return CXChildVisit_Continue;
    CXSourceLocation location = clang_getCursorLocation(cursor);
    unsigned offset = 0;
    SourceFile *file = parse_file_at(meaning->parse, location, &offset);
    if (file && !file->is_toolchain)
        advance(meaning, file, offset);
    if (cursor.kind == CXCursor_MacroDefinition)
        note_definition(meaning, cursor, file, offset);
    if (!file)
        return CXChildVisit_Continue;
    Notes *notes = notes_of(meaning, file);
    if (!notes->knows_system)
        notes->is_system = clang_Location_isInSystemHeader(location);
    notes->knows_system = true;
    if (cursor.kind == CXCursor_MacroExpansion && !file->is_generated)
        note_use(meaning, cursor, file, offset);
    else if (cursor.kind == CXCursor_InclusionDirective)
        note_include(meaning, cursor, file, offset);
    return CXChildVisit_Continue;
}

/* Whether a file is a system header can depend on who includes it first, and extraction goes by that. */
static void note_entry(Meaning *meaning, SourceFile *file)
{
    Notes *notes = notes_of(meaning, file);
    if (file->is_toolchain && notes->context && file_is_read_once(meaning->parse, file))
        mark(meaning, file, G_MAXUINT64, notes->context);
    if (file->is_toolchain || hashes_contain(meaning->entered, file->key))
        return;
    g_array_append_val(meaning->entered, file->key);
    bool is_read_once = file_is_read_once(meaning->parse, file);
    if (!notes->knows_system && file->includer)
        notes->is_system = clang_Location_isInSystemHeader(file->directive);
    mark(meaning, file, G_MAXUINT64 - notes->is_system, is_read_once ? notes->context : 0);
    for (guint i = 0; is_read_once && notes->skipped && i < notes->skipped->len; i++)
        mark(meaning, file, g_array_index(notes->skipped, Span, i).start,
             g_array_index(notes->skipped, Span, i).end);
}

/* A file that is entered again skips all from its guard on, and that says nothing. */
static void note_branches(Meaning *meaning)
{
    CXSourceRangeList *skipped = clang_getAllSkippedRanges(meaning->parse->unit);
    for (unsigned i = 0; i < skipped->count; i++) {
        unsigned start = 0;
        unsigned end = 0;
        SourceFile *file = parse_file_at(meaning->parse, clang_getRangeStart(skipped->ranges[i]), &start);
        if (!file || !file->is_entered || file->is_toolchain ||
            start == file_outline(meaning->parse, file)->guard)
            continue;
        clang_getFileLocation(clang_getRangeEnd(skipped->ranges[i]), NULL, NULL, NULL, &end);
        Notes *notes = notes_of(meaning, file);
        if (!notes->skipped)
            notes->skipped = g_array_new(false, false, sizeof(Span));
        g_array_append_val(notes->skipped, ((Span){start, end}));
    }
    clang_disposeSourceRangeList(skipped);
}

/* Clang does not tell their values. It defines them again after a precompiled header. */
static void note_flags(const Meaning *meaning)
{
    const GPtrArray *flags = meaning->parse->request->arguments;
    for (guint i = 0; i < flags->len; i++) {
        const char *flag = flags->pdata[i];
        if (is_own_macro_flag(flag))
            macros_define(meaning->macros, &(Macro){flag + 2, (guint32)strlen(flag + 2), .is_projects = true,
                                                    .is_flag = true, .is_removed = flag[1] == 'U'});
    }
}

guint64 meaning_add(Meaning *meaning, Parse *parse)
{
    meaning->parse = parse;
    note_flags(meaning);
    for (guint i = 0; i < parse->files->len; i++)
        g_hash_table_insert(meaning->files, &((SourceFile *)parse->files->pdata[i])->key,
                            parse->files->pdata[i]);
    note_branches(meaning);
    clang_visitChildren(clang_getTranslationUnitCursor(parse->unit), visit, meaning);
    advance(meaning, NULL, 0);
    for (guint i = 0; i < parse->files->len; i++) {
        SourceFile *file = parse->files->pdata[i];
        notes_of(meaning, file);
        if (file->is_entered && !file->is_generated)
            note_entry(meaning, file);
    }
    hashes_sort(meaning->marks);
    guint64 digest = 0;
    for (guint i = 0; i < meaning->marks->len; i++)
        if (i == 0 ||
            g_array_index(meaning->marks, guint64, i) != g_array_index(meaning->marks, guint64, i - 1))
            digest += g_array_index(meaning->marks, guint64, i);
    return digest;
}

bool meaning_is_open(const Meaning *meaning)
{
    return meaning->pushes != 0;
}

/* The marks of a file and of all that it needs. */
static guint64 deep_marks(const Meaning *meaning, guint index, guint8 *is_seen)
{
    if (is_seen[index])
        return 0;
    is_seen[index] = true;
    const Notes *notes = &g_array_index(meaning->notes, Notes, index);
    guint64 marks = notes->marks;
    for (guint i = 0; notes->needs && i < notes->needs->len; i++)
        marks += deep_marks(meaning, g_array_index(notes->needs, guint, i), is_seen);
    return marks;
}

/* <cstdio> and its like have lines outside their guard, but may be included any number of times. */
static bool is_guarded(const Parse *parse, const SourceFile *file)
{
    return clang_isFileMultipleIncludeGuarded(parse->unit, file->handle) ||
           (file->is_toolchain && !*path_extension(file->real));
}

GArray *meaning_headers(const Meaning *meaning)
{
    Parse *parse = meaning->parse;
    GArray *headers = g_array_new(false, false, sizeof(ScannedHeader));
    guint count = meaning->notes->len;
    g_autofree guint8 *is_seen = g_new(guint8, count);
    for (guint i = 0; i < count; i++) {
        SourceFile *file = parse->files->pdata[i];
        if (!file->is_entered || file->is_generated || g_str_equal(file->real, parse->request->source) ||
            (file->is_toolchain ? !is_guarded(parse, file) : !file_is_read_once(parse, file)))
            continue;
        file_text(parse, file);
        memset(is_seen, 0, count);
        const Notes *notes = notes_of(meaning, file);
        gsize weight = file->size * (file->is_toolchain ? 1 : PROJECT_WEIGHT);
        bool can_lead = notes->directive && is_guarded(parse, file) && !notes->context &&
                        !notes->follows_code && !(file->includer && file->includer->is_generated);
        ScannedHeader header = {mix(file->key, deep_marks(meaning, i, is_seen), 0),
                                (guint32)MIN(weight, G_MAXINT32), can_lead ? notes->directive : ""};
        g_array_append_val(headers, header);
    }
    return headers;
}
