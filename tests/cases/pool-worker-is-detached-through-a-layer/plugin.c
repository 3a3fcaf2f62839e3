// rule: unload-dangling
// fails: crash
// The library's layer over threads has a join, but nothing calls it for this worker. The fix does, in the finaliser.
#include "layer.h"
#include <stdatomic.h>
#include <unistd.h>

static struct task worker;
static atomic_bool is_stopping;

static void *serve(void *unused) {
  while (!is_stopping)
    usleep(60000);
  return NULL;
}

void plugin_run(void) {
  task_start(&worker, serve); // HERE
#ifndef FIXED
  task_detach(&worker);
#endif
  usleep(10000);
}

__attribute__((destructor)) static void stop(void) {
  is_stopping = 1;
#ifdef FIXED
  task_join(&worker);
#endif
}
