#include "rules/blind/lock_words.h"

#include <string.h>

/* Each list has a blank round each word. */
static const char nouns[] =
    " lock locks mutex mtx mux spin spinlock rwlock rwmutex futex critical critsec crit "
    "monitor latch gil sem sema semaphore ";
static const char shared_modes[] = " r rd read reader reading shared tryrd timedrd tryread ";
static const char try_modes[] = " try tryrd trywr tryread trywrite timed timedrd timedwr timeout until ";
static const char other_modes[] = " w wr write writer writing exclusive for ";
static const char lock_prefixes[] = " spin mutex mtx rw ";
static const char other_things[] =
    " file files fd dir directory pid page pages memory surface texture pixels "
    "screen ";
static const char other_verbs[] =
    " get set is has have holds owns need needs init create new make alloc destroy "
    "free delete del fini check assert test find add remove print dump to no ";
static const char upkeep_verbs[] =
    " initialize initialise setup deinit cleanup clear reset open close register unregister ref unref ";

enum { LOCK = 1, ACQUIRE = 2, ENTER = 4, TAKE = 8, GET = 16, WAIT = 32, DOWN = 64, BEGIN = 128 };

static const struct {
    const char *words;
    LockSense sense;
    guint pairs;
} verbs[] = {
    {" release ", READS_LIKE_RELEASE, LOCK | ACQUIRE | ENTER | TAKE | GET | WAIT},
    {" leave exit ", READS_LIKE_RELEASE, ENTER},
    {" give drop ", READS_LIKE_RELEASE, TAKE | ACQUIRE},
    {" put ", READS_LIKE_RELEASE, GET | TAKE},
    {" post signal ", READS_LIKE_RELEASE, WAIT},
    {" up ", READS_LIKE_RELEASE, DOWN},
    {" end ", READS_LIKE_RELEASE, BEGIN},
    {" acquire obtain grab ", READS_LIKE_TAKE, ACQUIRE},
    {" enter ", READS_LIKE_TAKE, ENTER},
    {" take ", READS_LIKE_TAKE, TAKE},
    {" get ", READS_LIKE_TAKE, GET},
    {" wait pend ", READS_LIKE_TAKE, WAIT},
    {" down ", READS_LIKE_TAKE, DOWN},
    {" begin ", READS_LIKE_TAKE, BEGIN},
};

static bool is_among(const char *word, const char *list)
{
    gsize length = strlen(word);
    for (const char *at = list; length && (at = strstr(at + 1, word));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static bool has_any(char **words, const char *list)
{
    for (; *words; words++)
        if (is_among(*words, list))
            return true;
    return false;
}

static bool is_mode(const char *word)
{
    return is_among(word, shared_modes) || is_among(word, try_modes) || is_among(word, other_modes);
}

/* "trylock" is two words, and "block" is one. */
static void add_word(GPtrArray *words, const char *start, const char *end)
{
    char *word = g_ascii_strdown(start, end - start);
    const char *verb = g_str_has_suffix(word, "unlock") ? "unlock" : "lock";
    g_autofree char *prefix = g_strndup(word, g_str_has_suffix(word, verb) ? strlen(word) - strlen(verb) : 0);
    if (is_mode(prefix) || is_among(prefix, lock_prefixes)) {
        g_ptr_array_add(words, g_steal_pointer(&prefix));
        g_strlcpy(word, verb, strlen(verb) + 1);
    }
    g_ptr_array_add(words, word);
}

static bool starts_word(const char *at)
{
    return g_ascii_isupper(*at) && (!g_ascii_isupper(at[-1]) || g_ascii_islower(at[1]));
}

/* In lower case, whether the name has underscores or capitals between them. */
static char **split_words(const char *name)
{
    GPtrArray *words = g_ptr_array_new();
    for (const char *start = name, *end; *start; start = end) {
        for (end = start + 1; g_ascii_isalpha(*start) && g_ascii_isalpha(*end) && !starts_word(end);)
            end++;
        if (g_ascii_isalpha(*start))
            add_word(words, start, end);
    }
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, FALSE);
}

/* Sets the sense and the pairs, and returns the verb. */
static const char *find_verb(char **words, LockWords *read)
{
    *read = (LockWords){READS_LIKE_RELEASE, .pairs = LOCK | ACQUIRE | TAKE};
    if (has_any(words, " unlock "))
        return "unlock";
    for (gsize i = 0; i < G_N_ELEMENTS(verbs); i++) {
        *read = (LockWords){verbs[i].sense, .pairs = verbs[i].pairs};
        for (char **word = words; *word; word++)
            if (is_among(*word, verbs[i].words))
                return *word;
    }
    *read = (LockWords){READS_LIKE_TAKE, .pairs = LOCK};
    return has_any(words, " lock ") ? "lock" : NULL;
}

static const char *family_of(const char *name, const char *own_name, char **words, const char *verb)
{
    g_autoptr(GString) family = g_string_new_len(name, own_name - name);
    for (; *words; words++)
        if (strcmp(*words, verb) != 0 && strcmp(*words, "lock") != 0 && !is_mode(*words))
            g_string_append_printf(family, " %s", *words);
    return g_intern_string(family->str);
}

static bool ends_in_lock(char **words)
{
    guint count = g_strv_length(words);
    while (count && is_mode(words[count - 1]))
        count--;
    return count && strcmp(words[count - 1], "lock") == 0;
}

LockWords lock_words(const char *name)
{
    const char *separator = g_strrstr(name, "::");
    const char *own_name = separator ? separator + 2 : name;
    g_auto(GStrv) words = split_words(own_name);
    LockWords read;
    const char *verb = find_verb(words, &read);
    g_auto(GStrv) all = verb ? split_words(name) : NULL;
    if (!verb || (has_any(all, other_things) && !has_any(words, " mutex spin ")) ||
        has_any(all, " null dummy noop fake "))
        return (LockWords){READS_LIKE_NOTHING};
    read.family = family_of(name, own_name, words, verb);
    read.has_noun = has_any(all, nouns);
    read.is_plain = read.pairs == LOCK && ends_in_lock(words) && !has_any(words, other_verbs);
    read.is_shared = has_any(words, shared_modes);
    read.is_try = has_any(words, try_modes);
    return read;
}

bool names_a_lock(const char *name)
{
    g_auto(GStrv) words = split_words(name);
    return has_any(words, nouns);
}

bool names_upkeep(const char *name)
{
    g_auto(GStrv) words = split_words(name);
    return has_any(words, other_verbs) || has_any(words, upkeep_verbs);
}

bool names_a_guard(const char *class_name)
{
    g_auto(GStrv) words = split_words(class_name);
    bool is_guard = has_any(words, " locker ") ||
                    (has_any(words, nouns) && has_any(words, " guard scoped scope auto holder "));
    return is_guard && !has_any(words, other_things);
}

bool names_a_file_lock(const char *name)
{
    return is_among(name, " flock lockf fcntl fcntl64 ");
}
