// rule: unload-dangling
// fails: crash
// The finaliser tells the thread to stop, and does not wait until it has. The fix joins it.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static pthread_t flusher;
static atomic_bool is_stopping;

static void *flush_often(void *unused) {
  while (!is_stopping) {
    usleep(60000);
    fflush(stderr);
  }
  return NULL;
}

void plugin_run(void) {
  pthread_create(&flusher, NULL, flush_often, NULL); // HERE
  usleep(10000);
}

__attribute__((destructor)) static void stop(void) {
  is_stopping = 1;
#ifdef FIXED
  pthread_join(flusher, NULL);
#endif
}
