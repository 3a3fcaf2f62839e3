/* Items by their lock, so that a lock is compared only with those that it can match. */
#pragma once

#include "rules/engine/values/term.h"

typedef struct LockIndex LockIndex;

/* Its lists live in the codebase's arena. */
LockIndex *lock_index_new(Codebase *codebase);
void lock_index_free(LockIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LockIndex, lock_index_free)

/* Only a search with the same `group` finds the item. That is any number, and mostly 0. */
void lock_index_add(LockIndex *index, guint64 group, const Term *lock, const void *item);

typedef struct LockEntry LockEntry;
typedef struct {
    const LockEntry *own, *shared;
} LockSearch;

/* Gives every item for which lock_may_match holds, and some others, the last added first; then NULL. */
LockSearch lock_index_find(const LockIndex *index, guint64 group, const Term *lock);
void *lock_search_next(LockSearch *search);

#define FOR_EACH_LIKE(Type, name, index, group, lock)                                                        \
    for (LockSearch name##_at = lock_index_find(index, group, lock); name##_at.own || name##_at.shared;)     \
        for (Type *name = lock_search_next(&name##_at); name;                                                \
             name = NULL) /* NOLINT(bugprone-macro-parentheses) */
