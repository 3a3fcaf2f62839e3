// rule: signal-exit
// fails: hang
// A signal handler goes through a once. The fix has finished that once before it installs the handler.
#include <pthread.h>
#include <signal.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static volatile sig_atomic_t ready, last_signal;

static void set_up(void) {
  raise(SIGWINCH);
  ready = 1;
}

static void on_signal(int number) {
  pthread_once(&once, set_up); // HERE
  last_signal = number;
}

int main(void) {
#ifdef FIXED
  pthread_once(&once, set_up);
#endif
  signal(SIGWINCH, on_signal);
  pthread_once(&once, set_up);
  return !ready;
}
