// rule: loader-deadlock
// fails: hang
// A constructor waits for its thread to say that it runs, which the thread does only after a dlsym. The fix says so
// first.
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>

static sem_t is_running;

static void *probe(void *unused) {
#ifdef FIXED
  sem_post(&is_running);
  return dlsym(RTLD_DEFAULT, "profiler_attach");
#else
  void *attach = dlsym(RTLD_DEFAULT, "profiler_attach"); // HERE
  sem_post(&is_running);
  return attach;
#endif
}

__attribute__((constructor)) static void load(void) {
  pthread_t prober;
  sem_init(&is_running, 0, 0);
  pthread_create(&prober, NULL, probe, NULL);
  sem_wait(&is_running); // HERE
}
