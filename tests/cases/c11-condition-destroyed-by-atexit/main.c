// rule: exit-wait
// fails: hang
// An atexit function destroys the condition of a timer thread that still sleeps on it. The fix wakes and joins first.
#include <stdbool.h>
#include <stdlib.h>
#include <threads.h>

struct timer {
  mtx_t lock;
  cnd_t changed;
  thrd_t thread;
  bool running, quit;
};

static struct timer *timer;

static int run(void *data) {
  struct timer *own = data;
  mtx_lock(&own->lock);
  own->running = true;
  while (!own->quit)
    cnd_wait(&own->changed, &own->lock); // HERE
  mtx_unlock(&own->lock);
  return 0;
}

static void timer_free(struct timer *old) {
#ifdef FIXED
  mtx_lock(&old->lock);
  old->quit = true;
  cnd_broadcast(&old->changed);
  mtx_unlock(&old->lock);
  thrd_join(old->thread, NULL);
#endif
  cnd_destroy(&old->changed); // HERE
  free(old);
}

static void clean_up(void) { timer_free(timer); }

int main(void) {
  timer = calloc(1, sizeof *timer);
  mtx_init(&timer->lock, mtx_plain);
  cnd_init(&timer->changed);
  atexit(clean_up);
  thrd_create(&timer->thread, run, timer);
  for (bool running = false; !running; thrd_yield()) {
    mtx_lock(&timer->lock);
    running = timer->running;
    mtx_unlock(&timer->lock);
  }
}
