// rule: exit-deadlock
// fails: hang
// One handler keeps the journal's lock for good, to stop other writers. The bug runs it before the one that flushes.
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t journal_lock = PTHREAD_MUTEX_INITIALIZER;
static int pending;

static void freeze(void) {
  pthread_mutex_lock(&journal_lock); // HERE
}

static void flush(void) {
  pthread_mutex_lock(&journal_lock);
  pending = 0;
  pthread_mutex_unlock(&journal_lock);
}

int main(void) {
#ifdef FIXED
  atexit(freeze);
  atexit(flush);
#else
  atexit(flush);
  atexit(freeze);
#endif
}
