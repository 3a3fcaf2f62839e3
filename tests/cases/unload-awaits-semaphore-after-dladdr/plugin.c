// rule: loader-deadlock
// fails: hang
// An atexit handler, which dlclose runs, waits for a last report that names an address. The fix names it beforehand.
#include <dlfcn.h>
#include <semaphore.h>
#include <stdlib.h>
#include <threads.h>

static sem_t wanted, written;
static thrd_t reporter;
static Dl_info place;

static int report(void *unused) {
  sem_wait(&wanted);
#ifndef FIXED
  dladdr((void *)report, &place);
#endif
  sem_post(&written);
  return 0;
}

static void last_report(void) {
  sem_post(&wanted);
  sem_wait(&written); // HERE
#ifdef FIXED
  thrd_join(reporter, NULL);
#endif
}

void plugin_run(void) {
#ifdef FIXED
  dladdr((void *)report, &place);
#endif
  sem_init(&wanted, 0, 0);
  sem_init(&written, 0, 0);
  thrd_create(&reporter, report, NULL);
  atexit(last_report);
}
