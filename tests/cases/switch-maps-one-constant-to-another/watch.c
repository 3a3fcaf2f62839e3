// rule: exit-deadlock
// fails: hang
// A switch with many arms turns the kind of watch into events, and registering any event can exit. Watching nothing,
// as the fix does, registers none.
#include <pthread.h>
#include <stdlib.h>

enum kind { NOTHING, READS, WRITES, BOTH, ACCEPTS, HANG_UPS, ERRORS };

static pthread_mutex_t watch_lock = PTHREAD_MUTEX_INITIALIZER;
int has_poller;

static void register_events(int events) {
  if (events != 0 && !has_poller)
    exit(0);
}

static void watch(enum kind kind) {
  int events = 0;
  switch (kind) {
  case READS: events = 1; break;
  case WRITES: events = 4; break;
  case BOTH: events = 5; break;
  case NOTHING: break;
  case ACCEPTS: events = 3; break;
  case HANG_UPS: events = 16; break;
  case ERRORS: events = 8; break;
  }
  register_events(events);
}

static void stop(void) {
  pthread_mutex_lock(&watch_lock);
  pthread_mutex_unlock(&watch_lock);
}

int main(void) {
  atexit(stop);
  pthread_mutex_lock(&watch_lock);
#ifdef FIXED
  watch(NOTHING);
#else
  watch(BOTH); // HERE
#endif
  pthread_mutex_unlock(&watch_lock);
  return 0;
}
