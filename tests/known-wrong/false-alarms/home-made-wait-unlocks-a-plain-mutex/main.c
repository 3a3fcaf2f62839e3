// rule: self-deadlock
// fails: hang
// A home-made mutex can be made to nest, and then an unlock may only count down. The table's never nests, so a wait
// really releases it before it locks again. The bug waits without the unlock.
#include <sched.h>
#include <stdbool.h>

struct mutex {
  bool word;
  int nests, depth;
  const void *owner;
};

struct table {
  struct mutex mutex;
  int users;
};

static _Thread_local char self;

static void take_word(struct mutex *mutex) {
  while (__atomic_test_and_set(&mutex->word, __ATOMIC_ACQUIRE))
    sched_yield();
}

static void clear_word(struct mutex *mutex) { __atomic_clear(&mutex->word, __ATOMIC_RELEASE); }

void mutex_lock(struct mutex *mutex) {
  if (!(mutex->nests & 1)) {
    take_word(mutex);
  } else if (mutex->owner != &self) {
    take_word(mutex);
    mutex->owner = &self;
  } else {
    mutex->depth++;
  }
}

void mutex_unlock(struct mutex *mutex) {
  if (!(mutex->nests & 1)) {
    clear_word(mutex);
  } else if (mutex->depth == 0) {
    mutex->owner = 0;
    clear_word(mutex);
  } else {
    mutex->depth--;
  }
}

void mutex_allow_nesting(struct mutex *mutex) { mutex->nests = 1; }

static void pause_outside(struct mutex *mutex) {
#ifdef FIXED
  mutex_unlock(mutex);
#endif
  sched_yield();
  mutex_lock(mutex);
}

void drain(struct table *table) {
  mutex_lock(&table->mutex);
  while (table->users-- > 0)
    pause_outside(&table->mutex); // HERE
  mutex_unlock(&table->mutex);
}
