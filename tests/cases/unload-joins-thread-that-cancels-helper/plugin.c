// rule: loader-deadlock
// fails: hang
// On its way out the joined thread cancels a helper, and the first cancellation loads the unwinder. The fix wakes it.
#include <pthread.h>
#include <semaphore.h>

static pthread_t manager;
static sem_t stopping, work;

static void *help(void *unused) {
  sem_wait(&work);
  return NULL;
}

static void *manage(void *unused) {
  pthread_t helper;
  pthread_create(&helper, NULL, help, NULL);
  sem_wait(&stopping);
#ifdef FIXED
  sem_post(&work);
#else
  pthread_cancel(helper);
#endif
  pthread_join(helper, NULL);
  return NULL;
}

void plugin_run(void) {
  sem_init(&stopping, 0, 0);
  sem_init(&work, 0, 0);
  pthread_create(&manager, NULL, manage, NULL);
}

__attribute__((destructor)) static void stop(void) {
  sem_post(&stopping);
  pthread_join(manager, NULL); // HERE
}
