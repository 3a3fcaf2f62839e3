#include <pthread.h>

pthread_mutex_t *next_bucket(void) {
  static pthread_mutex_t bucket = PTHREAD_MUTEX_INITIALIZER;
  return &bucket;
}
