// rule: self-deadlock
// fails: hang
// Two static tasks are not const, but keep the functions that they start with. One of them takes the lock.
#include <pthread.h>

struct task {
  void (*run)(void);
};

static pthread_mutex_t board_lock = PTHREAD_MUTEX_INITIALIZER;
static int ticks;

static void tick(void) { ticks++; }

static void redraw(void) {
  pthread_mutex_lock(&board_lock);
  pthread_mutex_unlock(&board_lock);
}

static struct task ticking = {tick}, drawing = {redraw};

int main(void) {
  drawing.run();
  pthread_mutex_lock(&board_lock);
  ticking.run();
#ifndef FIXED
  drawing.run(); // HERE
#endif
  pthread_mutex_unlock(&board_lock);
  return 0;
}
