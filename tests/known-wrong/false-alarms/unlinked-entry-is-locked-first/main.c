// rule: lock-order
// fails: hang
// A sweep takes a row's lock under an entry's, and a lookup the other way round. The fix unlinks the entry first, so
// that no lookup can find it.
#include <pthread.h>
#include <unistd.h>

struct entry {
  pthread_mutex_t lock;
};

static struct entry stale = {PTHREAD_MUTEX_INITIALIZER};
static struct entry *head = &stale;
static pthread_mutex_t row_lock = PTHREAD_MUTEX_INITIALIZER;

static void *sweep(void *unused) {
  pthread_mutex_lock(&row_lock);
  struct entry *entry = head;
#ifdef FIXED
  head = NULL;
#endif
  pthread_mutex_unlock(&row_lock);
  pthread_mutex_lock(&entry->lock);
  usleep(400000);
  pthread_mutex_lock(&row_lock); // HERE
  pthread_mutex_unlock(&row_lock);
  pthread_mutex_unlock(&entry->lock);
  return unused;
}

int main(void) {
  pthread_t sweeper;
  pthread_create(&sweeper, NULL, sweep, NULL);
  usleep(200000);
  pthread_mutex_lock(&row_lock);
  struct entry *found = head;
  if (found) {
    pthread_mutex_lock(&found->lock); // HERE
    pthread_mutex_unlock(&found->lock);
  }
  pthread_mutex_unlock(&row_lock);
  pthread_join(sweeper, NULL);
}
