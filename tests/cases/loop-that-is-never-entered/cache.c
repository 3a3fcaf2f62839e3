// rule: self-deadlock
// fails: hang
// A function locks at once if the cache is not stale, and otherwise in a loop that runs while it is. The bug locks at
// once in either case.
#include <pthread.h>

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
int is_stale = 1, attempts = 2;

int main(void) {
#ifdef FIXED
  if (!is_stale)
#endif
    pthread_mutex_lock(&cache_lock);
  while (is_stale) {
    pthread_mutex_lock(&cache_lock); // HERE
    if (--attempts == 0)
      break;
    pthread_mutex_unlock(&cache_lock);
  }
  pthread_mutex_unlock(&cache_lock);
  return 0;
}
