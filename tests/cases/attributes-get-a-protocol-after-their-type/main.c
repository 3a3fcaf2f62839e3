// rule: self-deadlock
// fails: hang
// A factory sets a mutex's type and then whether it is shared. The bug asks for a plain one, and locks it twice.
#include <pthread.h>
#include <stdbool.h>

static pthread_mutex_t table_lock;
static int rows;

static void make_lock(pthread_mutex_t *lock, bool nests) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  if (nests)
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
  pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_NONE);
  pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_PRIVATE);
  pthread_mutex_init(lock, &attributes);
}

static void add_row(void) {
  pthread_mutex_lock(&table_lock); // HERE
  rows++;
  pthread_mutex_unlock(&table_lock);
}

int main(void) {
#ifdef FIXED
  make_lock(&table_lock, true);
#else
  make_lock(&table_lock, false);
#endif
  pthread_mutex_lock(&table_lock);
  add_row(); // HERE
  pthread_mutex_unlock(&table_lock);
}
