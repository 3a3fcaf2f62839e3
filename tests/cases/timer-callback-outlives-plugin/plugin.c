// rule: unload-dangling
// fails: crash
// A POSIX timer runs a function of the plugin on a new thread. The fix deletes the timer on unload.
#include <signal.h>
#include <time.h>

static timer_t timer;
static int expiries;

static void on_expiry(union sigval unused) { expiries++; }

void plugin_run(void) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD};
  event.sigev_notify_function = on_expiry;
  timer_create(CLOCK_MONOTONIC, &event, &timer); // HERE
  timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 120000000}, NULL);
}

#ifdef FIXED
__attribute__((destructor)) static void stop(void) { timer_delete(timer); }
#endif
