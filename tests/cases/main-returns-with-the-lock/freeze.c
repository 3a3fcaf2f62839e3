// rule: exit-deadlock
// fails: hang
// main takes a lock to keep other threads out for good, and returns. That runs the exit handler, which wants the lock.
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t world_lock = PTHREAD_MUTEX_INITIALIZER;

static void write_totals(void) {
  pthread_mutex_lock(&world_lock);
  pthread_mutex_unlock(&world_lock);
}

int main(void) {
  atexit(write_totals);
  pthread_mutex_lock(&world_lock);
#ifdef FIXED
  pthread_mutex_unlock(&world_lock);
#endif
  return 0; // HERE
}
