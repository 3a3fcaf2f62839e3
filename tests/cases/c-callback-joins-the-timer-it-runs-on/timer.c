// rule: join-deadlock
// fails: crash
// A timer's callback stops that timer. pthread_join returns EDEADLK, and a checking helper aborts. The fix asks first.
#include "timer.h"
#include <stdlib.h>

static void must(int status) {
  if (status != 0)
    abort();
}

static int is_own_thread(const struct timer *timer) { return pthread_equal(timer->thread, pthread_self()); }

static void *tick(void *argument) {
  struct timer *timer = argument;
  sem_wait(&timer->armed);
  timer->expired(timer->user);
  return NULL;
}

struct timer *timer_new(void (*expired)(void *user), void *user) {
  struct timer *timer = calloc(1, sizeof *timer);
  timer->expired = expired;
  timer->user = user;
  sem_init(&timer->armed, 0, 0);
  must(pthread_create(&timer->thread, NULL, tick, timer));
  return timer;
}

void timer_stop(struct timer *timer) {
#ifdef FIXED
  if (is_own_thread(timer)) {
    pthread_detach(timer->thread);
    return;
  }
#endif
  must(pthread_join(timer->thread, NULL)); // HERE
}
