// rule: loader-deadlock
// fails: hang
// A constructor takes the one slot for a background job, starts the job, and waits for the slot again, which the job
// gives back after a dlsym. The fix keeps only the first wait.
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>

static sem_t slots;

static void *probe(void *unused) {
  void *attach = dlsym(RTLD_DEFAULT, "profiler_attach"); // HERE
  sem_post(&slots);
  return attach;
}

__attribute__((constructor)) static void load(void) {
  pthread_t prober;
  sem_init(&slots, 0, 1);
  sem_wait(&slots);
  pthread_create(&prober, NULL, probe, NULL);
#ifndef FIXED
  sem_wait(&slots);
#endif
}
