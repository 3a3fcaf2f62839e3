// rule: unload-dangling
// fails: crash
// A thread that is detached by its attributes sleeps before its one task. The fix does the task before it returns.
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static void *flush_soon(void *unused) {
  usleep(80000);
  fflush(stderr);
  return NULL;
}

void plugin_run(void) {
#ifdef FIXED
  flush_soon(NULL);
#else
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_create(&thread, &attributes, flush_soon, NULL); // HERE
#endif
}
