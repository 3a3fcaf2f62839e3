// rule: unload-dangling
// fails: crash
// The library forks a helper, which handles a signal and never returns to the application. The bug installs the
// handler before the fork, so the application has it too.
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static void on_stop(int number) { _exit(0); }

static void serve(void) {
#ifdef FIXED
  signal(SIGURG, on_stop);
#endif
  usleep(1000);
}

void plugin_run(void) {
#ifndef FIXED
  signal(SIGURG, on_stop); // HERE
#endif
  pid_t helper = fork();
  if (helper == 0) {
    serve();
    _exit(0);
  }
  waitpid(helper, NULL, 0);
}
