// rule: lock-leak
// fails: hang
// An unlock that finds no sleeper to wake leaves a token in the list of sleepers, by compare-and-swap in a loop. That
// word is no lock. The bug returns without the unlock.
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

struct mutex {
  unsigned state;
  uintptr_t sleepers; /* 0, a list, or an odd count of tokens */
};

static bool replace(uintptr_t *word, uintptr_t *from, uintptr_t to) {
  return __atomic_compare_exchange_n(word, from, to, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

static void leave_token(struct mutex *mutex) {
  uintptr_t seen = __atomic_load_n(&mutex->sleepers, __ATOMIC_ACQUIRE);
  while (seen == 0 || (seen & 1)) {
    uintptr_t more = seen == 0 ? 1 : seen + 2;
    if (replace(&mutex->sleepers, &seen, more))
      return;
  }
  uintptr_t head = seen;
  replace(&mutex->sleepers, &head, *(uintptr_t *)seen);
}

static void use_token(struct mutex *mutex) {
  uintptr_t seen = __atomic_load_n(&mutex->sleepers, __ATOMIC_ACQUIRE);
  if (seen & 1)
    replace(&mutex->sleepers, &seen, seen == 1 ? 0 : seen - 2);
  else
    sched_yield();
}

static void mutex_lock(struct mutex *mutex) {
  while (__atomic_fetch_or(&mutex->state, 1, __ATOMIC_ACQUIRE) & 1)
    use_token(mutex);
}

static void mutex_unlock(struct mutex *mutex) {
  unsigned alone = 1;
  if (__atomic_compare_exchange_n(&mutex->state, &alone, 0, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
    return;
  __atomic_fetch_sub(&mutex->state, 1, __ATOMIC_RELEASE);
  leave_token(mutex);
}

struct mutex index_mutex;
int levels;

void grow(int wanted) {
  mutex_lock(&index_mutex);
#ifndef FIXED
  if (levels >= wanted)
    return; // HERE
#endif
  levels = wanted;
  mutex_unlock(&index_mutex);
  if (wanted > 8) {
    mutex_lock(&index_mutex);
    levels++;
    mutex_unlock(&index_mutex);
  }
}
