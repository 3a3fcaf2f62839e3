// rule: exit-deadlock
// fails: hang
// Each list keeps the function that frees its items, and the program has many kinds of list. Freeing a bad packet
// exits. The bug clears the packets under the lock; the fix clears only the names there.
#include <pthread.h>
#include <stdlib.h>

struct list {
  void (*release)(void *);
  void *item;
};

static pthread_mutex_t state_lock = PTHREAD_MUTEX_INITIALIZER;

static void list_init(struct list *list, void (*release)(void *)) {
  list->release = release;
  list->item = NULL;
}

static void list_clear(struct list *list) { list->release(list->item); }

static void free_packet(void *packet) {
  if (!packet)
    exit(0);
  free(packet);
}

#define KINDS(X) X(name) X(user) X(host) X(job) X(step) X(port) X(file) X(key) X(rule) X(task) X(node) X(slot) X(tag)
#define DEFINE(kind)                                                                                                   \
  static struct list kind##s;                                                                                          \
  static void free_##kind(void *item) { free(item); }
#define INITIALISE(kind) list_init(&kind##s, free_##kind);
KINDS(DEFINE)

static void save_state(void) {
  pthread_mutex_lock(&state_lock);
  pthread_mutex_unlock(&state_lock);
}

void forget_names(void) {
  pthread_mutex_lock(&state_lock);
  list_clear(&names);
  pthread_mutex_unlock(&state_lock);
}

int main(void) {
  struct list packets;
  atexit(save_state);
  KINDS(INITIALISE)
  forget_names();
  list_init(&packets, free_packet);
#ifndef FIXED
  pthread_mutex_lock(&state_lock);
#endif
  list_clear(&packets); // HERE
#ifndef FIXED
  pthread_mutex_unlock(&state_lock);
#endif
  return 1;
}
