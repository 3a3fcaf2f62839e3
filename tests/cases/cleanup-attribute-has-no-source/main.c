// rule: self-deadlock
// fails: hang
// The lock is released by a cleanup attribute whose function is in a library with no source. It is free again once the
// variable's block ends, and held until then.
#include <pthread.h>

void unlock_at_end(pthread_mutex_t **mutex);

#define HOLD(name, mutex) \
  __attribute__((cleanup(unlock_at_end))) pthread_mutex_t *name = mutex; \
  pthread_mutex_lock(name)

static pthread_mutex_t clock_lock = PTHREAD_MUTEX_INITIALIZER;
static int position;

static void advance(void) {
  HOLD(held, &clock_lock); // HERE
  position++;
}

int main(void) {
#ifndef FIXED
  HOLD(outer, &clock_lock); // HERE
#endif
  advance(); // HERE
  advance();
}
