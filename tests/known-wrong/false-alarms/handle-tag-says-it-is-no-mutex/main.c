// rule: lock-leak
// fails: hang
// One function waits for any handle, and locks it if its tag says that it is a mutex. The counter polls a handle that
// was made as an event. The bug makes it as a mutex, which the poll then keeps.
#include <pthread.h>
#include <stdlib.h>

enum kind { EVENT, MUTEX };

struct handle {
  enum kind kind;
  int is_set;
  pthread_mutex_t mutex;
};

struct counter {
  struct handle *done;
  int left;
};

struct handle *handle_new(enum kind kind) {
  struct handle *handle = calloc(1, sizeof *handle);
  handle->kind = kind;
  pthread_mutex_init(&handle->mutex, NULL);
  return handle;
}

int handle_wait(struct handle *handle) {
  if (handle->kind == MUTEX) {
    pthread_mutex_lock(&handle->mutex);
    return 1;
  }
  return handle->is_set;
}

void handle_signal(struct handle *handle) {
  if (handle->kind == MUTEX)
    pthread_mutex_unlock(&handle->mutex);
  else
    handle->is_set = 1;
}

struct counter *counter_new(int left) {
  struct counter *counter = malloc(sizeof *counter);
#ifdef FIXED
  counter->done = handle_new(EVENT);
#else
  counter->done = handle_new(MUTEX);
#endif
  counter->left = left;
  return counter;
}

int count_down(struct counter *counter) {
  int was_done = handle_wait(counter->done); // HERE
  if (--counter->left == 0)
    handle_signal(counter->done);
  return was_done;
}

struct handle *log_mutex_new(void) { return handle_new(MUTEX); }
