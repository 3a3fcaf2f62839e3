// rule: lock-leak
// fails: hang
// A lookup returns with its read lock held when the table is empty. Its caller holds a read lock too and releases
// that one, which does not make the lookup a wrapper. The next writer waits forever.
#include <pthread.h>

static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
int table_size;

static int look_up(void) {
  pthread_rwlock_rdlock(&table_lock);
  if (table_size == 0) {
#ifdef FIXED
    pthread_rwlock_unlock(&table_lock);
#endif
    return -2; // HERE
  }
  pthread_rwlock_unlock(&table_lock);
  return 0;
}

static void report(void) {
  pthread_rwlock_rdlock(&table_lock);
  look_up();
  pthread_rwlock_unlock(&table_lock);
}

static void *grow(void *unused) {
  pthread_rwlock_wrlock(&table_lock);
  table_size++;
  pthread_rwlock_unlock(&table_lock);
  return unused;
}

int main(void) {
  pthread_t writer;
  report();
  pthread_create(&writer, NULL, grow, NULL);
  return pthread_join(writer, NULL);
}
