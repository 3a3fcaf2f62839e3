// rule: lock-leak
// fails: hang
// A search returns a structure whose pointer, if set, is a locked entry. The bug forgets to unlock an old entry.
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

struct entry {
  struct entry *next;
  pthread_mutex_t lock;
  int key;
};

struct found {
  struct entry *entry;
  bool is_new;
};

struct found find(struct entry *first, int key) {
  struct found found = {NULL, false};
  for (struct entry *entry = first; entry; entry = entry->next)
    if (entry->key == key || entry->key == 0) {
      pthread_mutex_lock(&entry->lock);
      found.is_new = entry->key == 0;
      found.entry = entry;
      entry->key = key;
      return found;
    }
  return found;
}

int add(struct entry *first, int key) {
  struct found found = find(first, key); // HERE
  if (!found.entry)
    return -1;
#ifndef FIXED
  if (!found.is_new)
    return 0; // HERE
#endif
  pthread_mutex_unlock(&found.entry->lock);
  return found.is_new;
}

int main(void) {
  struct entry only = {NULL, PTHREAD_MUTEX_INITIALIZER, 1};
  add(&only, 1);
  return add(&only, 1);
}
