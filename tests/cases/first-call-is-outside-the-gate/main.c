// rule: lock-order
// fails: hang
// A function is called twice, and only the second call is under the outer lock. The fix drops the first.
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t index_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t store_lock = PTHREAD_MUTEX_INITIALIZER;

static void add_entry(void) {
  pthread_mutex_lock(&index_lock);
  usleep(200000);
  pthread_mutex_lock(&store_lock); // HERE
  pthread_mutex_unlock(&store_lock);
  pthread_mutex_unlock(&index_lock);
}

static void rebuild(void) {
  pthread_mutex_lock(&store_lock);
  usleep(200000);
  pthread_mutex_lock(&index_lock); // HERE
  pthread_mutex_unlock(&index_lock);
  pthread_mutex_unlock(&store_lock);
}

static pthread_mutex_t big_lock = PTHREAD_MUTEX_INITIALIZER;

static void *write_entries(void *unused) {
  pthread_mutex_lock(&big_lock);
  add_entry();
  pthread_mutex_unlock(&big_lock);
  return unused;
}

int main(void) {
  pthread_t writer;
  pthread_create(&writer, NULL, write_entries, NULL);
#ifndef FIXED
  rebuild();
#endif
  pthread_mutex_lock(&big_lock);
  rebuild();
  pthread_mutex_unlock(&big_lock);
  pthread_join(writer, NULL);
}
