// rule: loader-deadlock
// fails: hang
// The joined thread ends with thrd_exit, which has to load the unwinder. The fix returns instead.
#include <stdatomic.h>
#include <threads.h>

static thrd_t ticker;
static atomic_bool is_stopping;

static int tick(void *unused) {
  while (!is_stopping)
    thrd_yield();
#ifndef FIXED
  thrd_exit(0);
#endif
  return 0;
}

void plugin_run(void) { thrd_create(&ticker, tick, NULL); }

__attribute__((destructor)) static void stop(void) {
  is_stopping = 1;
  thrd_join(ticker, NULL); // HERE
}
