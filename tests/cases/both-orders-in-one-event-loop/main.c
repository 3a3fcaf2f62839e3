// rule: lock-order
// fails: hang
// An event loop's two callbacks take the locks in opposite orders, and main calls one of them too. The fix leaves both
// to the loop, of which there is one.
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t index_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t store_lock = PTHREAD_MUTEX_INITIALIZER;

static void add_entry(void) {
  pthread_mutex_lock(&index_lock);
  usleep(200000);
  pthread_mutex_lock(&store_lock); // HERE
  pthread_mutex_unlock(&store_lock);
  pthread_mutex_unlock(&index_lock);
}

static void rebuild(void) {
  pthread_mutex_lock(&store_lock);
  usleep(200000);
  pthread_mutex_lock(&index_lock); // HERE
  pthread_mutex_unlock(&index_lock);
  pthread_mutex_unlock(&store_lock);
}

static void (*const callbacks[])(void) = {add_entry, rebuild};

static void *run_loop(void *unused) {
  for (int event = 0; event < 2; event++) callbacks[event]();
  return unused;
}

static void start_loop(pthread_t *loop) { pthread_create(loop, NULL, run_loop, NULL); }

int main(void) {
  pthread_t loop;
  start_loop(&loop);
#ifndef FIXED
  rebuild();
#endif
  pthread_join(loop, NULL);
}
