// rule: self-deadlock
// fails: hang
// A shard's spin lock is found from the item's number, which is read again for the release, after other items
// were renumbered. The bug files the item while it holds the shard's lock.
#include <sched.h>

enum { SHARDS = 4 };

struct item {
  int number, uses;
  struct item *next, *previous;
};

struct shard {
  volatile int *latch;
  struct item **first;
  int *count;
} shards[SHARDS];

static void latch(volatile int *word) {
  while (__sync_lock_test_and_set(word, 1))
    sched_yield();
}

static void unlatch(volatile int *word) {
  __sync_synchronize();
  *word = 0;
}

#define SHARD(item) shards[(item)->number % SHARDS]

static void renumber(struct item *other) {
  for (; other; other = other->next)
    other->number += SHARDS;
}

static void file_item(struct item *item) {
  latch(SHARD(item).latch);
  item->next = *SHARD(item).first;
  if (item->next)
    item->next->previous = item;
  *SHARD(item).first = item;
  ++*SHARD(item).count;
  renumber(item->next);
  unlatch(SHARD(item).latch);
}

void touch(struct item *item) {
  volatile int *word = SHARD(item).latch;
  latch(word);
  item->uses++;
  unlatch(word);
}

void admit(struct item *item) {
  renumber(item->previous);
#ifdef FIXED
  file_item(item);
  latch(SHARD(item).latch);
#else
  latch(SHARD(item).latch);
  file_item(item); // HERE
#endif
  item->uses++;
  unlatch(SHARD(item).latch);
}
