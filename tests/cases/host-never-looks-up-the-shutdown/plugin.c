// rule: unload-dangling
// fails: crash
// The plugin has a function that joins its thread, and the project's host does not call it. The fix does.
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static pthread_t ticker;
static atomic_bool is_stopping;

static void *tick(void *unused) {
  while (!is_stopping)
    usleep(20000);
  return NULL;
}

void plugin_start(void) {
  pthread_create(&ticker, NULL, tick, NULL); // HERE
}

void plugin_shutdown(void) {
  is_stopping = 1;
  pthread_join(ticker, NULL);
}
