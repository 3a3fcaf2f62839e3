// rule: exit-wait
// fails: hang
// A call counts itself as active and exits before it is done. The handler waits for no call to be active. The fix ends the
// call before it exits.
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t quiet = PTHREAD_COND_INITIALIZER;
static int active;

static void enter(void) {
  pthread_mutex_lock(&lock);
  active++;
  pthread_mutex_unlock(&lock);
}

static void leave(void) {
  pthread_mutex_lock(&lock);
  if (--active == 0)
    pthread_cond_broadcast(&quiet);
  pthread_mutex_unlock(&lock);
}

static void shut_down(void) {
  pthread_mutex_lock(&lock);
  while (active)
    pthread_cond_wait(&quiet, &lock); // HERE
  pthread_mutex_unlock(&lock);
}

static void query(const char *text) {
  enter();
  if (!text) {
#ifdef FIXED
    leave();
#endif
    exit(0); // HERE
  }
  leave();
}

int main(void) {
  atexit(shut_down);
  query(getenv("QUERY_TEXT"));
}
