// rule: self-deadlock
// fails: hang
// The logger frees its buffer under its own lock, and the buffer logs a complaint. In the fix it complains only if an
// idle mutex cannot be destroyed, which does not happen.
#include <pthread.h>

static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t buffer_lock = PTHREAD_MUTEX_INITIALIZER;
int unwritten = 3;

static void complain(void) {
  pthread_mutex_lock(&log_lock);
  pthread_mutex_unlock(&log_lock);
}

static void free_buffer(void) {
#ifndef FIXED
  if (unwritten)
    complain();
#endif
  if (pthread_mutex_destroy(&buffer_lock) != 0)
    complain();
}

int main(void) {
  pthread_mutex_lock(&log_lock);
  free_buffer(); // HERE
  pthread_mutex_unlock(&log_lock);
  return 0;
}
