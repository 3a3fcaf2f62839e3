// rule: self-deadlock
// fails: hang
// A scan holds a bucket's lock, which it knows only as a pointer, and lets go of its caller's lock for a moment. The bug
// takes that lock without letting go first.
#include <pthread.h>

pthread_mutex_t *next_bucket(void);
static pthread_mutex_t scan_lock = PTHREAD_MUTEX_INITIALIZER;

static void scan(void) {
  pthread_mutex_t *bucket = next_bucket();
  pthread_mutex_lock(bucket);
#ifdef FIXED
  pthread_mutex_unlock(&scan_lock);
#endif
  pthread_mutex_lock(&scan_lock); // HERE
  pthread_mutex_unlock(bucket);
}

int main(void) {
  pthread_mutex_lock(&scan_lock);
  scan();
  pthread_mutex_unlock(&scan_lock);
  return 0;
}
