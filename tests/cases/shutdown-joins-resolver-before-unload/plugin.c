// rule: loader-deadlock
// fails: hang
// The finaliser joins a thread that ends with a dlclose. The fix leaves that to a function that the host calls first.
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static pthread_t worker;
static atomic_bool is_stopping;

static void *serve(void *driver) {
  while (!is_stopping)
    usleep(1000);
  dlclose(driver);
  return NULL;
}

static void stop_worker(void) {
  is_stopping = 1;
  pthread_join(worker, NULL); // HERE
}

void plugin_run(void) { pthread_create(&worker, NULL, serve, dlopen("libm.so.6", RTLD_NOW)); }

#ifdef FIXED
void plugin_shutdown(void) { stop_worker(); }
#else
void plugin_shutdown(void) {}
__attribute__((destructor)) static void stop(void) { stop_worker(); }
#endif
