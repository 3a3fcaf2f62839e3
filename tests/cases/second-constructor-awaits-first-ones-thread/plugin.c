// rule: loader-deadlock
// fails: hang
// One constructor starts the thread, and a later one waits for its result. The fix waits on first use.
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>

static pthread_t prober;
static sem_t probed;
static void *driver;

static void *probe(void *unused) {
  driver = dlopen("libm.so.6", RTLD_NOW);
  sem_post(&probed);
  return NULL;
}

__attribute__((constructor(101))) static void start_probe(void) {
  sem_init(&probed, 0, 0);
  pthread_create(&prober, NULL, probe, NULL);
}

#ifndef FIXED
__attribute__((constructor(102))) static void choose_driver(void) {
  sem_wait(&probed); // HERE
}
#endif

void plugin_run(void) {
#ifdef FIXED
  sem_wait(&probed);
#endif
  pthread_join(prober, NULL);
}
