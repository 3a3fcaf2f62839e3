// rule: unload-dangling
// fails: never
// The handler is put back before the call returns.
#include <signal.h>

static volatile sig_atomic_t interrupted;

static void on_interrupt(int number) { interrupted = 1; }

void plugin_run(void) {
  void (*previous)(int) = signal(SIGUSR1, on_interrupt);
  if (previous == SIG_ERR)
    return;
  raise(SIGUSR1);
  signal(SIGUSR1, previous);
}
