// rule: lock-leak
// fails: hang
// A lock is optional, and tested before the unlock too. In between, another object is given its lock, which cannot make
// this one null. The bug is the early return.
#include <pthread.h>
#include <stdlib.h>

struct zone { pthread_mutex_t *lock; struct zone *child; };
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static struct zone *zone_new(pthread_mutex_t *lock) {
  struct zone *zone = calloc(1, sizeof *zone);
  if (zone) zone->lock = lock;
  return zone;
}

static void zone_split(struct zone *zone) {
  if (zone->lock) pthread_mutex_lock(zone->lock);
#ifndef FIXED
  if (zone->child) return; // HERE
#endif
  zone->child = zone_new(NULL);
  if (zone->lock) pthread_mutex_unlock(zone->lock);
}

int main(void) {
  struct zone *root = zone_new(&mutex);
  for (int i = 0; root && i < 3; i++) zone_split(root);
  return 0;
}
