// rule: loader-deadlock
// fails: hang
// The finaliser waits on a condition until the worker has closed its driver, which needs the loader's lock. The fix
// closes the driver in the finaliser.
#include <dlfcn.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t asked = PTHREAD_COND_INITIALIZER, closed = PTHREAD_COND_INITIALIZER;
static pthread_t worker;
static int is_asked, is_closed;
static void *driver;

static void *serve(void *unused) {
  pthread_mutex_lock(&lock);
  while (!is_asked)
    pthread_cond_wait(&asked, &lock);
  pthread_mutex_unlock(&lock);
#ifndef FIXED
  dlclose(driver);
#endif
  pthread_mutex_lock(&lock);
  is_closed = 1;
  pthread_cond_signal(&closed);
  pthread_mutex_unlock(&lock);
  return NULL;
}

void plugin_run(void) {
  driver = dlopen("libm.so.6", RTLD_NOW);
  pthread_create(&worker, NULL, serve, NULL);
#ifndef FIXED
  pthread_detach(worker);
#endif
}

__attribute__((destructor)) static void stop(void) {
  pthread_mutex_lock(&lock);
  is_asked = 1;
  pthread_cond_signal(&asked);
  while (!is_closed)
    pthread_cond_wait(&closed, &lock); // HERE
  pthread_mutex_unlock(&lock);
#ifdef FIXED
  pthread_join(worker, NULL);
  dlclose(driver);
#endif
}
