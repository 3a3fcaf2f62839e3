// rule: lock-leak
// fails: hang
// A reload keeps its lock until the worker has been collected. The bug keeps it when there is nothing to reload, too.
#include <pthread.h>
#include <stddef.h>

static pthread_mutex_t reloading = PTHREAD_MUTEX_INITIALIZER;
static pthread_t worker;

static void *reload(void *path) { return path; }

int start_reload(char *path) {
  pthread_mutex_lock(&reloading); // HERE
  int status = 0;
#ifndef FIXED
  if (!path)
    return 1; // HERE
#endif
  if (!path || pthread_create(&worker, NULL, reload, path) != 0) {
    pthread_mutex_unlock(&reloading);
    status = 1;
  }
  return status;
}

void finish_reload(void) {
  pthread_join(worker, NULL);
  pthread_mutex_unlock(&reloading);
}

int main(void) {
  if (start_reload(NULL) == 0)
    finish_reload();
  if (start_reload("settings") == 0)
    finish_reload();
}
