// rule: exit-wait
// fails: hang
// A destructor function joins a thread that sleeps on a semaphore. The fix cancels the thread first.
#include <pthread.h>
#include <semaphore.h>
#include <stddef.h>

static pthread_t flusher;
static sem_t dirty;
static int flushes;

static void *flush(void *unused) {
  while (sem_wait(&dirty) == 0) // HERE
    flushes++;
  return NULL;
}

__attribute__((destructor)) static void stop(void) {
#ifdef FIXED
  pthread_cancel(flusher);
#endif
  pthread_join(flusher, NULL); // HERE
}

int main(void) {
  sem_init(&dirty, 0, 0);
  pthread_create(&flusher, NULL, flush, NULL);
  sem_post(&dirty);
}
