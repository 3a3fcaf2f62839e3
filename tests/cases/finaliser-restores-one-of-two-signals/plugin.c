// rule: unload-dangling
// fails: crash
// Two handlers are installed through a helper, and only one is taken back.
#include <signal.h>
#include <string.h>

static volatile sig_atomic_t level;

static void louder(int number) { level++; }
static void quieter(int number) { level--; }

static void handle(int number, void (*handler)(int)) {
  struct sigaction action;
  memset(&action, 0, sizeof action);
  action.sa_handler = handler;
  sigaction(number, &action, NULL);
}

void plugin_run(void) {
  handle(SIGUSR1, louder);
  handle(SIGUSR2, quieter); // HERE
}

__attribute__((destructor)) static void stop(void) {
  handle(SIGUSR1, SIG_IGN);
#ifdef FIXED
  signal(SIGUSR2, SIG_IGN);
#endif
}
