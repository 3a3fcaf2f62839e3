// rule: exit-deadlock
// fails: hang
// A function tries again with one attempt fewer, and exits when none is left.
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t link_lock = PTHREAD_MUTEX_INITIALIZER;
int link_is_up;

static void connect_link(int attempts) {
  if (attempts == 0)
    exit(0);
  if (!link_is_up)
    connect_link(attempts - 1);
}

static void hang_up(void) {
  pthread_mutex_lock(&link_lock);
  pthread_mutex_unlock(&link_lock);
}

int main(void) {
  atexit(hang_up);
#ifdef FIXED
  connect_link(5);
#else
  pthread_mutex_lock(&link_lock);
  connect_link(5); // HERE
  pthread_mutex_unlock(&link_lock);
#endif
  return 1;
}
