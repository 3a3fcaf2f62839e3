#include "analyzer/extract/worker/pch/macros.h"

#include <string.h>
#include <xxhash.h>

#define MULTIPLIER 0x9E3779B97F4A7C15U

/* An identifier, a number or ##. The hash of two that are pasted together follows from theirs. */
struct Word {
    guint64 hash, scale;
    guint64 first; /* the bit_of its first character */
};

/* How the name of a project's macro begins. */
typedef struct {
    guint64 next;  /* the bit_of each character that can follow */
    guint32 round; /* the last to paste it */
} Start;

enum { PASTE, COUNTER, LEVEL, BASE, PRAGMA, PACK, VISIBILITY, PUSH, POP, SPECIAL_COUNT };

struct Macros {
    Arena *arena;
    GHashTable *by_name;
    GHashTable *starts; /* Start *, by its hash */
    guint64 special[SPECIAL_COUNT];

    GHashTable *known; /* Expansion *, by the hash of a use */
    GHashTable *met;   /* the words of those */

    /* Of the expansion in hand. */
    GArray *words;
    guint32 visit, round;
    guint64 hash;
};

static bool is_in_word(char character)
{
    return g_ascii_isalnum(character) || character == '_' || character == '$' || (character & 0x80);
}

static guint64 bit_of(char character)
{
    return (guint64)1 << (g_ascii_isdigit(character) ? 0 : (guchar)character % 64);
}

static Word extend(Word word, char character)
{
    return (Word){(word.hash + (guchar)character) * MULTIPLIER, word.scale * MULTIPLIER, word.first};
}

static Word read_word(const char **at)
{
    Word word = {0, 1, bit_of(**at)};
    for (bool is_paste = **at == '#'; is_paste ? **at == '#' : is_in_word(**at); ++*at)
        word = extend(word, **at);
    return word;
}

static void add_words(GArray *words, const char *text, gsize size)
{
    for (const char *at = text; at < text + size;) {
        if (is_in_word(*at) || *at == '#') {
            Word word = read_word(&at);
            g_array_append_val(words, word);
        } else {
            at++;
        }
    }
}

static guint hash_name(const void *name)
{
    return (guint)(GPOINTER_TO_SIZE(name) >> 32);
}

Macros *macros_new(void)
{
    static const char *const special[] = {"##",      "__COUNTER__", "__INCLUDE_LEVEL__", "__BASE_FILE__",
                                          "_Pragma", "pack",        "visibility",        "push",
                                          "pop"};
    Macros *macros = g_new0(Macros, 1);
    macros->arena = arena_new();
    macros->by_name = g_hash_table_new(hash_name, NULL);
    macros->starts = g_hash_table_new(hash_name, NULL);
    macros->known = g_hash_table_new(hash_name, NULL);
    macros->met = g_hash_table_new(hash_name, NULL);
    macros->words = g_array_new(false, false, sizeof(Word));
    for (guint i = 0; i < SPECIAL_COUNT; i++)
        macros->special[i] = read_word(&(const char *){special[i]}).hash;
    return macros;
}

void macros_free(Macros *macros)
{
    arena_free(macros->arena);
    g_hash_table_unref(macros->by_name);
    g_hash_table_unref(macros->starts);
    g_hash_table_unref(macros->known);
    g_hash_table_unref(macros->met);
    g_array_unref(macros->words);
    g_free(macros);
}

static void add_starts(Macros *macros, const char *name)
{
    for (Word word = {.scale = 1}; is_in_word(*name);) {
        word = extend(word, *name++);
        Start *start = g_hash_table_lookup(macros->starts, GSIZE_TO_POINTER(word.hash));
        if (!start) {
            start = ARENA_NEW(macros->arena, Start, 1);
            g_hash_table_insert(macros->starts, GSIZE_TO_POINTER(word.hash), start);
        }
        start->next |= is_in_word(*name) ? bit_of(*name) : 0;
    }
}

/* Whether the name is one word that a known expansion has met, or several. */
static bool is_met(const Macros *macros, const char *name)
{
    guint64 ends = 1; /* a bit for each length that is */
    guint length = 0;
    for (; is_in_word(name[length]) && ends >> length; length++) {
        Word word = {.scale = 1};
        for (guint end = length; (ends >> length & 1) && is_in_word(name[end]); end++) {
            if (end + 1 == 64)
                return true;
            word = extend(word, name[end]);
            ends |= (guint64)g_hash_table_contains(macros->met, GSIZE_TO_POINTER(word.hash)) << (end + 1);
        }
    }
    return !is_in_word(name[length]) && ends >> length;
}

void macros_touch(Macros *macros, const Macro *macro)
{
    if (g_hash_table_size(macros->known) == 0 || !is_met(macros, macro->text))
        return;
    g_hash_table_remove_all(macros->known);
    g_hash_table_remove_all(macros->met);
}

void macros_define(Macros *macros, const Macro *macro)
{
    macros_touch(macros, macro);
    Word name = read_word(&(const char *){macro->text});
    if (macro->is_projects)
        add_starts(macros, macro->text);
    g_hash_table_insert(macros->by_name, GSIZE_TO_POINTER(name.hash),
                        arena_copy(macros->arena, macro, sizeof *macro));
}

static Macro *find(const Macros *macros, guint64 name)
{
    return g_hash_table_lookup(macros->by_name, GSIZE_TO_POINTER(name));
}

Macro *macros_find(const Macros *macros, const char *text)
{
    return find(macros, read_word(&text).hash);
}

/* Two system headers often define one macro with different spacing. */
static guint64 hash_definition(const Macro *macro)
{
    Word all = {.scale = 1};
    for (gsize i = 0; i < macro->size; i++)
        if (macro->is_projects || !g_ascii_isspace(macro->text[i]))
            all = extend(all, macro->text[i]);
    return all.hash ^ all.hash >> 32;
}

static void meet(Macros *macros, Macro *macro, bool is_counted)
{
    if (!macro || macro->is_removed || macro->visit == macros->visit)
        return;
    macro->visit = macros->visit;
    GArray *words = macros->words;
    guint first = words->len;
    if (macro->words) {
        g_array_append_vals(words, macro->words, macro->word_count);
    } else {
        add_words(words, macro->text, macro->size);
        macro->word_count = words->len - first;
        macro->words =
            arena_copy(macros->arena, &g_array_index(words, Word, first), macro->word_count * sizeof(Word));
        macro->hash = hash_definition(macro);
    }
    if (is_counted || macro->is_projects)
        macros->hash += macro->hash * (2 * macro->doubts + 1);
    for (guint i = 1; i < macro->word_count; i++)
        meet(macros, find(macros, macro->words[i].hash), macro->is_projects);
}

/* Meets the project's macros whose names are `hash` and any further words. */
static void paste_after(Macros *macros, guint64 hash)
{
    Start *start = g_hash_table_lookup(macros->starts, GSIZE_TO_POINTER(hash));
    if (!start || start->round == macros->round)
        return;
    start->round = macros->round;
    Macro *macro = find(macros, hash);
    meet(macros, macro && macro->is_projects ? macro : NULL, true);
    for (guint i = 0; start->next && i < macros->words->len; i++) {
        const Word *word = &g_array_index(macros->words, Word, i);
        if (word->first & start->next)
            paste_after(macros, hash * word->scale + word->hash);
    }
}

static int compare_words(const void *a, const void *b)
{
    guint64 left = ((const Word *)a)->hash;
    guint64 right = ((const Word *)b)->hash;
    return (left > right) - (left < right);
}

static void remove_repeats(GArray *words)
{
    g_array_sort(words, compare_words);
    Word *at = (Word *)words->data;
    guint kept = 0;
    for (guint i = 0; i < words->len; i++)
        if (kept == 0 || at[i].hash != at[kept - 1].hash)
            at[kept++] = at[i];
    g_array_set_size(words, kept);
}

static void paste_words(Macros *macros)
{
    for (guint count = 0; count != macros->words->len;) {
        remove_repeats(macros->words);
        count = macros->words->len;
        macros->round++;
        for (guint i = 0; i < count; i++)
            paste_after(macros, g_array_index(macros->words, Word, i).hash);
    }
}

static bool has(const Macros *macros, guint special)
{
    for (guint i = 0; i < macros->words->len; i++)
        if (g_array_index(macros->words, Word, i).hash == macros->special[special])
            return true;
    return false;
}

static Expansion expand(Macros *macros, const char *use, gsize size)
{
    macros->visit++;
    macros->hash = 0;
    add_words(g_array_set_size(macros->words, 0), use, size);
    for (guint i = 0, count = macros->words->len; i < count; i++)
        meet(macros, find(macros, g_array_index(macros->words, Word, i).hash), true);
    if (has(macros, PASTE))
        paste_words(macros);
    bool is_pragma = has(macros, PRAGMA) && (has(macros, PACK) || has(macros, VISIBILITY));
    int pushes = is_pragma ? (has(macros, PUSH) || !has(macros, POP)) - has(macros, POP) : 0;
    return (Expansion){macros->hash, has(macros, COUNTER), has(macros, LEVEL) || has(macros, BASE), pushes};
}

Expansion macros_expand(Macros *macros, const char *use, gsize size)
{
    void *key = GSIZE_TO_POINTER(XXH3_64bits(use, size));
    const Expansion *known = g_hash_table_lookup(macros->known, key);
    if (known)
        return *known;
    Expansion expansion = expand(macros, use, size);
    g_hash_table_insert(macros->known, key, arena_copy(macros->arena, &expansion, sizeof expansion));
    for (guint i = 0; i < macros->words->len; i++)
        g_hash_table_add(macros->met, GSIZE_TO_POINTER(g_array_index(macros->words, Word, i).hash));
    return expansion;
}

void macros_put(const Macros *macros, GByteArray *bytes)
{
    bytes_put_number(bytes, g_hash_table_size(macros->by_name));
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, macros->by_name);
    for (void *value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        const Macro *macro = value;
        g_autofree char *text = g_strndup(macro->text, macro->size);
        bytes_put_string(bytes, text);
        bytes_put_number(bytes, macro->offset);
        bytes_put_key(bytes, macro->file);
        bytes_put_number(bytes, macro->is_projects);
        bytes_put_number(bytes, macro->is_visibility);
        bytes_put_number(bytes, macro->is_removed);
        bytes_put_number(bytes, macro->doubts);
    }
}

void macros_read(Macros *macros, Reader *reader)
{
    for (guint count = reader_count(reader); count > 0; count--) {
        Macro macro = {.text = reader_string(reader)};
        macro.size = (guint32)strlen(macro.text);
        macro.offset = (guint32)reader_number(reader);
        macro.file = reader_key(reader);
        macro.is_projects = reader_number(reader);
        macro.is_visibility = reader_number(reader);
        macro.is_removed = reader_number(reader);
        macro.doubts = (guint32)reader_number(reader);
        macros_define(macros, &macro);
    }
}
