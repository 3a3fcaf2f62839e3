// rule: unload-dangling
// fails: never
// No finaliser joins the thread, but the function that the host calls before dlclose does.
#include <stdatomic.h>
#include <threads.h>

static thrd_t ticker;
static atomic_bool is_stopping;

static int tick(void *unused) {
  while (!is_stopping)
    thrd_sleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
  return 0;
}

void plugin_start(void) { thrd_create(&ticker, tick, NULL); }

void plugin_shutdown(void) {
  is_stopping = 1;
  thrd_join(ticker, NULL);
}
