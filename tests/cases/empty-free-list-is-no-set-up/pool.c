// rule: self-deadlock
// fails: hang
// verdict: plausible
// A refill runs whenever the free list is empty, and not only the first time, so the earlier call excuses nothing.
#include <pthread.h>
#include <stdlib.h>

struct slot {
    struct slot *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct slot *spare;
static int made;

static void count_slot(void)
{
#ifndef FIXED
    pthread_mutex_lock(&lock); // HERE
#endif
    made++;
#ifndef FIXED
    pthread_mutex_unlock(&lock);
#endif
}

void pool_refill(void)
{
    if (!spare) {
        count_slot();
        spare = calloc(1, sizeof *spare);
    }
}

struct slot *pool_pop(void)
{
    struct slot *slot = spare;
    if (slot->next)
        spare = slot->next;
    else
        spare = NULL;
    return slot;
}

void pool_take_two(void)
{
    pool_refill();
    pthread_mutex_lock(&lock);
    free(pool_pop());
    pool_refill();
    free(pool_pop());
    pthread_mutex_unlock(&lock);
}
