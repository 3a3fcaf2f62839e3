// rule: unload-dangling
// fails: crash
// The plugin installs a handler as it loads. The fix puts the old one back as it goes.
#include <signal.h>
#include <stddef.h>

static volatile sig_atomic_t wants_report;
static struct sigaction previous;

static void on_report(int number) { wants_report = 1; }

__attribute__((constructor)) static void start(void) {
  struct sigaction action = {.sa_handler = on_report};
  sigaction(SIGUSR1, &action, &previous); // HERE
}

#ifdef FIXED
__attribute__((destructor)) static void stop(void) { sigaction(SIGUSR1, &previous, NULL); }
#endif
