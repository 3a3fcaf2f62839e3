// rule: loader-deadlock
// fails: never
// The finaliser waits for the flusher. The thread that needs the loader signals another semaphore, and is over by then.
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>

static pthread_t resolver, flusher;
static sem_t resolve, resolved, flush, flushed;
static void *hook;

static void *run_resolver(void *unused) {
  sem_wait(&resolve);
  hook = dlsym(RTLD_DEFAULT, "host_hook");
  sem_post(&resolved);
  return NULL;
}

static void *run_flusher(void *unused) {
  sem_wait(&flush);
  sem_post(&flushed);
  return NULL;
}

void plugin_run(void) {
  sem_init(&resolve, 0, 0);
  sem_init(&resolved, 0, 0);
  sem_init(&flush, 0, 0);
  sem_init(&flushed, 0, 0);
  pthread_create(&resolver, NULL, run_resolver, NULL);
  pthread_create(&flusher, NULL, run_flusher, NULL);
}

void plugin_stop_resolver(void) {
  sem_post(&resolve);
  sem_wait(&resolved);
  pthread_join(resolver, NULL);
}

__attribute__((destructor)) static void stop(void) {
  sem_post(&flush);
  sem_wait(&flushed);
  pthread_join(flusher, NULL);
}
