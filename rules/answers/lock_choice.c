#include "rules/answers/lock_choice.h"

#include "db/results/results.h"
#include "rules/blind/exposure.h"
#include "rules/engine/query/lock_identity.h"
#include "rules/support/by_name.h"

#include <string.h>

enum { MAX_LINKS = 8 };

/* The variables and fields of an access path, from its end. */
typedef struct {
    const Sym *syms[MAX_LINKS];
    bool is_pointer[MAX_LINKS];
    guint count;
    guint own; /* so many are the lock, or have it inside them */
} Chain;

static Chain chain_of(const Term *lock)
{
    Chain chain = {0};
    bool is_behind = false;
    for (bool is_pointer = false; lock && lock->kind != TERM_BINARY && chain.count < MAX_LINKS;
         lock = lock->left) {
        is_pointer |= term_is_content(lock);
        if (!lock->sym)
            continue;
        is_behind |= is_pointer && chain.count;
        chain.is_pointer[chain.count] = is_pointer;
        chain.syms[chain.count++] = lock->sym;
        chain.own += !is_behind;
        is_pointer = false;
    }
    return chain;
}

bool chosen_lock_is(const ChosenLock *chosen, const Term *lock)
{
    if (!lock_sym(lock) || lock_sym(lock) != lock_sym(chosen->example))
        return false;
    Chain wanted = chain_of(chosen->example);
    Chain chain = chain_of(lock);
    guint same = 1;
    while (same < MIN(chosen->depth, chain.count) && chain.syms[same] == wanted.syms[same])
        same++;
    return same == chosen->depth || lock_match(chosen->example, lock);
}

static void note_lock(GHashTable *seen, GPtrArray *locks, const Term *lock)
{
    if (lock && lock_sym(lock) && g_hash_table_add(seen, (void *)lock))
        g_ptr_array_add(locks, (void *)lock);
}

/* Term *: each path by which a lock is held or waited for. */
static GPtrArray *all_locks(Engine *engine)
{
    const Solver *solver = engine->solver;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *locks = g_ptr_array_new();
    g_hash_table_add(seen, (void *)solver->loader);
    g_hash_table_add(seen, (void *)solver->child);
    for (guint i = 0; i < solver->held_sites->len; i++)
        if (held_site_is_lock(engine, &g_array_index(solver->held_sites, HeldSite, i)))
            note_lock(seen, locks, g_array_index(solver->held_sites, HeldSite, i).lock);
    for (guint i = 0; i < solver->instances->len; i++) {
        const Instance *instance = solver->instances->pdata[i];
        FOR_EACH_EFFECT (take, &instance->summary, EFFECT_TAKE)
            if (function_is_project(instance->function) && engine_takes_lock(engine, take))
                note_lock(seen, locks, take->subject);
    }
    for (guint i = 0; i < engine->hazards->len; i++)
        note_lock(seen, locks, ((const Effect *)engine->hazards->pdata[i])->held.lock);
    return locks;
}

GPtrArray *all_lock_names(Engine *engine)
{
    g_autoptr(GPtrArray) locks = all_locks(engine);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < locks->len; i++) {
        g_autofree char *name = lock_name(locks->pdata[i]);
        names_add(names, name);
    }
    return names;
}

/* The qualified names in "&(*this).queue[2]->Base<T>::mutex", without `this`. None if it is no such path. */
static GStrv words_of(const char *text)
{
    static const char noise[] = "\\(anonymous namespace\\)::|(?<![\\w:>)])::|\\[[^\\]]*\\]|<.*>(?=::)|"
                                "\\([^()]*\\)(?: const)?(?=::)|[&*()]|\\B\\s+|\\s+\\B";
    g_autoptr(GRegex) regex = g_regex_new(noise, G_REGEX_RAW, 0, NULL);
    g_autofree char *bare = g_regex_replace_literal(regex, text, -1, 0, "", 0, NULL);
    GStrv words = g_regex_split_simple("^this(?:\\.|->)|\\.|->", bare ? bare : "", G_REGEX_RAW, 0);
    if (words[0] && !*words[0]) {
        g_free(words[0]);
        memmove(words, words + 1, g_strv_length(words + 1) * sizeof *words + sizeof *words);
    }
    return words;
}

static bool is_called(const Sym *sym, const char *word)
{
    const char *full = sym->symbol.name;
    gsize start = strlen(full) - strlen(word);
    return *word && g_str_has_suffix(full, word) && (!start || full[start - 1] == ':');
}

const Sym *variable_pasted(const Codebase *codebase, const Pasted *pasted)
{
    g_auto(GStrv) words = words_of(pasted->name ? pasted->name : "");
    for (guint i = 0; words[0] && i < codebase->sym_list->len; i++) {
        const Sym *sym = codebase->sym_list->pdata[i];
        if ((sym->symbol.kind == SYMBOL_VARIABLE || sym->symbol.kind == SYMBOL_FIELD) &&
            !(sym->symbol.flags & SYMBOL_SYSTEM) && is_called(sym, words[g_strv_length(words) - 1]))
            return sym;
    }
    return NULL;
}

typedef struct {
    const Pasted *pasted;
    GStrv words;
    GPtrArray *files;
} Wish;

static bool is_declared_as_wished(const Wish *wish, const Sym *sym)
{
    for (guint i = 0; i < wish->files->len; i++)
        if (((const Sym *)wish->files->pdata[i])->symbol.key == sym->symbol.file)
            return !wish->pasted->line || sym->symbol.line == wish->pasted->line;
    return !wish->pasted->file;
}

/* How many of the words, from their end, are the chain's names from this position on. The others can be
 * locals, whose names are not known. */
static guint fit_at(const Wish *wish, const Chain *chain, guint position)
{
    guint count = g_strv_length(wish->words);
    guint fit = 0;
    if (!is_declared_as_wished(wish, chain->syms[position]))
        return 0;
    while (fit < count && position + fit < chain->count &&
           is_called(chain->syms[position + fit], wish->words[count - 1 - fit]))
        fit++;
    return wish->pasted->name ? fit : 1;
}

static char *name_of(const Chain *chain, guint depth)
{
    GString *name = g_string_new(chain->syms[depth - 1]->symbol.name);
    for (guint i = depth - 1; i > 0; i--)
        g_string_append_printf(name, "%s%s", chain->is_pointer[i] ? "->" : ".",
                               sym_short_name(chain->syms[i - 1]));
    return g_string_free(name, FALSE);
}

static void chosen_free(gpointer data)
{
    ChosenLock *chosen = data;
    g_free(chosen->name);
    g_ptr_array_unref(chosen->aliases);
    g_free(chosen);
}

static gboolean same_choice(gconstpointer left, gconstpointer right)
{
    const ChosenLock *a = left;
    const ChosenLock *b = right;
    return a->named == b->named && g_str_equal(a->name, b->name);
}

static void choose(GPtrArray *chosen, const Term *lock, guint position, guint fit)
{
    Chain chain = chain_of(lock);
    ChosenLock *one = g_new(ChosenLock, 1);
    *one = (ChosenLock){lock, position + fit, chain.syms[position], name_of(&chain, position + fit),
                        g_ptr_array_new_with_free_func(g_free)};
    if (g_ptr_array_find_with_equal_func(chosen, one, same_choice, NULL))
        chosen_free(one);
    else
        g_ptr_array_add(chosen, one);
}

static int compare_choices(gconstpointer left, gconstpointer right)
{
    const ChosenLock *a = *(const ChosenLock *const *)left;
    const ChosenLock *b = *(const ChosenLock *const *)right;
    int order = strcmp(a->name, b->name);
    return order ? order
                 : (a->named->symbol.key > b->named->symbol.key) -
                       (a->named->symbol.key < b->named->symbol.key);
}

static void add_aliases(ChosenLock *chosen, const GPtrArray *locks)
{
    for (guint i = 0; i < locks->len; i++) {
        g_autofree char *name = chosen_lock_is(chosen, locks->pdata[i]) ? lock_name(locks->pdata[i]) : NULL;
        if (name)
            names_add(chosen->aliases, name);
    }
}

GPtrArray *locks_pasted(Engine *engine, const Pasted *pasted)
{
    GPtrArray *chosen = g_ptr_array_new_with_free_func(chosen_free);
    g_auto(GStrv) words = words_of(pasted->name ? pasted->name : "");
    g_autoptr(GPtrArray) files = files_pasted(engine->codebase, pasted);
    g_autoptr(GPtrArray) locks = all_locks(engine);
    const Wish wish = {pasted, words, files};
    guint best = 1;
    for (guint i = 0; i < locks->len; i++) {
        Chain chain = chain_of(locks->pdata[i]);
        for (guint position = 0; position < chain.own; position++) {
            guint fit = fit_at(&wish, &chain, position);
            if (fit > best)
                g_ptr_array_set_size(chosen, 0);
            best = MAX(best, fit);
            if (fit == best)
                choose(chosen, locks->pdata[i], position, fit);
        }
    }
    for (guint i = 0; i < chosen->len; i++)
        add_aliases(chosen->pdata[i], locks);
    g_ptr_array_sort(chosen, compare_choices);
    return chosen;
}
