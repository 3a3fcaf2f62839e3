// rule: self-deadlock
// fails: hang
// Two factories give a bare mutex on the heap, by a result and through a parameter. The bug's second is a plain one.
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t *new_lock(void) {
  pthread_mutexattr_t attributes;
  pthread_mutex_t *lock = malloc(sizeof *lock);
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
  pthread_mutex_init(lock, &attributes);
  return lock;
}

static int create_lock(pthread_mutex_t **out) {
  pthread_mutexattr_t attributes;
  pthread_mutex_t *lock = calloc(1, sizeof *lock);
  if (!lock)
    return -1;
  pthread_mutexattr_init(&attributes);
#ifdef FIXED
  pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
#endif
  pthread_mutex_init(lock, &attributes);
  *out = lock;
  return 0;
}

static struct {
  pthread_mutex_t *names, *users;
  int count;
} library;

static void retain(void) {
  pthread_mutex_lock(library.names);
  pthread_mutex_lock(library.users); // HERE
  library.count++;
  pthread_mutex_unlock(library.users);
  pthread_mutex_unlock(library.names);
}

void open_library(void) {
  pthread_mutex_lock(library.names);
  pthread_mutex_lock(library.users);
  retain(); // HERE
  pthread_mutex_unlock(library.users);
  pthread_mutex_unlock(library.names);
}

int load_library(void) {
  library.names = new_lock();
  return create_lock(&library.users);
}
