// rule: exit-deadlock
// fails: hang
// Two constant tables share a type, and only the strict one exits. The store calls the strict one under its lock; the
// fix calls the lenient one there, and the strict one outside.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

struct policy {
  void (*reject)(int key);
};

static void warn(int key) { fprintf(stderr, "bad key %d\n", key); }
static void stop(int key) { exit(key < 0 ? 0 : 1); }

static const struct policy lenient = {warn};
static const struct policy strict = {stop};
static pthread_mutex_t store_lock = PTHREAD_MUTEX_INITIALIZER;

static void put(int key) {
  pthread_mutex_lock(&store_lock);
#ifdef FIXED
  if (key < 0) lenient.reject(key);
  pthread_mutex_unlock(&store_lock);
  if (key < 0) strict.reject(key);
#else
  if (key < 0) strict.reject(key); // HERE
  pthread_mutex_unlock(&store_lock);
  if (key < 0) lenient.reject(key);
#endif
}

static void close_store(void) {
  pthread_mutex_lock(&store_lock);
  pthread_mutex_unlock(&store_lock);
}

int main(int argc, char **argv) {
  atexit(close_store);
  put(-argc);
}
