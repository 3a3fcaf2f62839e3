// rule: lock-leak
// fails: hang
// A search leaves its loop with the lock of the item that it found, and unlocks it after the loop.
#include <pthread.h>
#include <stddef.h>

struct item {
  struct item *next;
  pthread_mutex_t lock;
  int key, uses;
};

int use_item(struct item *first, int key, int amount) {
  struct item *item;
  for (item = first; item; item = item->next) {
    pthread_mutex_lock(&item->lock); // HERE
    if (item->key == key)
      break;
    pthread_mutex_unlock(&item->lock);
  }
  if (!item)
    return -1;
#ifndef FIXED
  if (amount < 0)
    return -1; // HERE
#endif
  item->uses += amount;
  pthread_mutex_unlock(&item->lock);
  return 0;
}

int main(void) {
  struct item only = {NULL, PTHREAD_MUTEX_INITIALIZER, 1, 0};
  use_item(&only, 1, -1);
  return use_item(&only, 1, 1);
}
