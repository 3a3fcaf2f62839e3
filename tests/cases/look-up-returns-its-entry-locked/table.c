// rule: lock-leak
// fails: hang
// The look-ups hand over their entry locked, or null. That is no leak; a caller's early return is.
#include <pthread.h>
#include <stdlib.h>

struct entry {
    pthread_mutex_t lock;
    int uses;
};

struct node {
    void *key;
};

struct node *tree_search(int id);
int tree_insert(struct entry *entry);

static struct entry *find(int id)
{
    struct node *node = tree_search(id);
    if (!node)
        return NULL;
    pthread_mutex_lock(&((struct entry *)node->key)->lock);
    return node->key;
}

struct entry *enter(int id)
{
    struct entry *entry = calloc(1, sizeof *entry);
    if (!entry)
        return NULL;
    pthread_mutex_lock(&entry->lock);
    if (!tree_insert(entry)) {
        pthread_mutex_unlock(&entry->lock);
        free(entry);
        return find(id);
    }
    return entry;
}

int use(int id, int limit)
{
    struct entry *entry = find(id);
    if (entry) {
#ifndef FIXED
        if (entry->uses >= limit)
            return -1; // HERE
#endif
        entry->uses++;
        pthread_mutex_unlock(&entry->lock);
    }
    return 0;
}
