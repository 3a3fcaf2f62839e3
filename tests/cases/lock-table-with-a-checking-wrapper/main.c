// rule: lock-leak
// fails: hang
// Locking goes through a table, which holds either the plain functions or ones that count and wrap them. A lock from one
// pair never meets an unlock from the other. The bug is the early return.
#include <pthread.h>
#include <stdlib.h>

struct counted { int depth; pthread_mutex_t *inner; };
static int plain_lock(void *lock) { return pthread_mutex_lock(lock); }
static int plain_unlock(void *lock) { return pthread_mutex_unlock(lock); }
static int counted_lock(void *lock) { struct counted *c = lock; c->depth++; return pthread_mutex_lock(c->inner); }
static int counted_unlock(void *lock) { struct counted *c = lock; c->depth--; return pthread_mutex_unlock(c->inner); }
static struct { int (*lock)(void *), (*unlock)(void *); } table = {plain_lock, plain_unlock};

struct meter { void *lock; int total; };

static void meter_add(struct meter *meter, int amount) {
  table.lock(meter->lock);
#ifndef FIXED
  if (amount < 0) return; // HERE
#endif
  meter->total += amount;
  table.unlock(meter->lock);
}

int main(int argc, char **argv) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  static struct counted counted = {0, &mutex};
  struct meter meter = {&mutex, 0};
  if (argc > 1 && argv[1]) {
    table.lock = counted_lock;
    table.unlock = counted_unlock;
    meter.lock = &counted;
  }
  meter_add(&meter, -argc);
  meter_add(&meter, argc);
  return 0;
}
