// rule: lock-order
// fails: hang
// A refresher takes its two locks in one order and then in the other, and two of them run. The fix starts only one,
// which cannot meet itself.
#include <pthread.h>
#include <stdint.h>
#include <unistd.h>

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t jobs_lock = PTHREAD_MUTEX_INITIALIZER;

static void *refresh(void *is_warm) {
  if (!is_warm) {
    pthread_mutex_lock(&cache_lock);
    usleep(300000);
    pthread_mutex_lock(&jobs_lock); // HERE
    pthread_mutex_unlock(&jobs_lock);
    pthread_mutex_unlock(&cache_lock);
  }
  pthread_mutex_lock(&jobs_lock);
  usleep(300000);
  pthread_mutex_lock(&cache_lock); // HERE
  pthread_mutex_unlock(&cache_lock);
  pthread_mutex_unlock(&jobs_lock);
  return NULL;
}

int main(void) {
  pthread_t threads[2];
#ifdef FIXED
  pthread_create(&threads[0], NULL, refresh, NULL);
#else
  for (intptr_t i = 0; i < 2; i++) pthread_create(&threads[i], NULL, refresh, (void *)i);
#endif
  pthread_join(threads[0], NULL);
}
