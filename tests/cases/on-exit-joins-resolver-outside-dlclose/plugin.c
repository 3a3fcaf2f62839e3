// rule: loader-deadlock
// fails: never
// dlclose never runs an on_exit handler, and exit does not hold the loader's lock over it.
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

static pthread_t watcher;
static sem_t stopping;

static void *watch(void *unused) {
  sem_wait(&stopping);
  return dlsym(RTLD_DEFAULT, "host_goodbye");
}

static void stop(int status, void *unused) {
  sem_post(&stopping);
  pthread_join(watcher, NULL);
}

void plugin_run(void) {
  sem_init(&stopping, 0, 0);
  pthread_create(&watcher, NULL, watch, NULL);
  on_exit(stop, NULL);
}
