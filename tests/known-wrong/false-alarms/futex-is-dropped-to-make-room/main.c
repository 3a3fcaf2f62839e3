// rule: lock-leak
// fails: hang
// Adding to a full cache drops the caller's home-made lock, evicts, and takes the lock again. The bug returns on a
// failed addition without the unlock.
#include <sched.h>
#include <stdlib.h>

struct word {
  volatile int value;
} *cache_word;
int used, room = 1;

void cache_open(void) { cache_word = calloc(1, sizeof *cache_word); }

static int exchange(struct word *word, int value) { return __atomic_exchange_n(&word->value, value, __ATOMIC_ACQ_REL); }

static void take(struct word *word) {
  if (__sync_val_compare_and_swap(&word->value, 0, 1) == 0)
    return;
  while (exchange(word, 2))
    sched_yield();
}

static void give(struct word *word) {
  if (exchange(word, 0) == 2)
    sched_yield();
}

static void evict(void) {
  take(cache_word);
  if (used > room)
    used--;
  give(cache_word);
}

static int add_locked(void) {
  if (used >= room) {
    give(cache_word);
    evict();
    take(cache_word);
    if (used >= room)
      return -1;
  }
  used++;
  return 0;
}

void add_all(int count) {
  take(cache_word);
  for (int i = 0; i < count; i++) {
#ifndef FIXED
    if (i == 1)
      return; // HERE
#endif
    add_locked();
  }
  give(cache_word);
  if (count > 4) {
    take(cache_word);
    add_locked();
    give(cache_word);
  }
}
