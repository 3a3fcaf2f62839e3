#include "rules/engine/query/lock_index.h"

#include "rules/engine/query/lock_identity.h"

/* The lists of one lock_sym, besides one for each lock_address. */
enum { ALL = 1, WITHOUT_ADDRESS };

struct LockEntry {
    const void *item;
    const LockEntry *next;
    guint serial;
};

struct LockIndex {
    Arena *arena;
    GHashTable *lists; /* from key_of_list; lists whose keys collide are one, which only costs time */
    guint count;
};

LockIndex *lock_index_new(Codebase *codebase)
{
    LockIndex *index = g_new(LockIndex, 1);
    *index = (LockIndex){codebase->arena, g_hash_table_new(NULL, NULL), 0};
    return index;
}

void lock_index_free(LockIndex *index)
{
    g_hash_table_unref(index->lists);
    g_free(index);
}

static gpointer key_of_list(guint64 group, const Sym *sym, guint64 list)
{
    return GSIZE_TO_POINTER(hash_mix(hash_mix(hash_mix(1, group), GPOINTER_TO_SIZE(sym)), list));
}

static void push(LockIndex *index, gpointer key, const void *item)
{
    LockEntry entry = {item, g_hash_table_lookup(index->lists, key), index->count};
    g_hash_table_insert(index->lists, key, arena_copy(index->arena, &entry, sizeof entry));
}

void lock_index_add(LockIndex *index, guint64 group, const Term *lock, const void *item)
{
    const Sym *sym = lock_sym(lock);
    guint64 address = lock_address(lock);
    if (!sym)
        return;
    index->count++;
    push(index, key_of_list(group, sym, ALL), item);
    push(index, key_of_list(group, sym, address ? address : WITHOUT_ADDRESS), item);
}

LockSearch lock_index_find(const LockIndex *index, guint64 group, const Term *lock)
{
    const Sym *sym = lock_sym(lock);
    guint64 address = lock_address(lock);
    return (LockSearch){
        address ? g_hash_table_lookup(index->lists, key_of_list(group, sym, address)) : NULL,
        g_hash_table_lookup(index->lists, key_of_list(group, sym, address ? WITHOUT_ADDRESS : ALL))};
}

void *lock_search_next(LockSearch *search)
{
    bool is_own = search->own && (!search->shared || search->own->serial > search->shared->serial);
    const LockEntry **next = is_own ? &search->own : &search->shared;
    const LockEntry *entry = *next;
    if (!entry)
        return NULL;
    *next = entry->next;
    return (void *)entry->item;
}
