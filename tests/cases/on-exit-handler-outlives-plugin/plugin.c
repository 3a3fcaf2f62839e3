// rule: unload-dangling
// fails: crash
// dlclose runs a library's atexit handlers, but leaves those of on_exit for the exit.
#include <stdio.h>
#include <stdlib.h>

static void flush_log(void) { fflush(stderr); }

#ifndef FIXED
static void flush_at_exit(int status, void *unused) { flush_log(); }
#endif

void plugin_run(void) {
#ifdef FIXED
  atexit(flush_log);
#else
  on_exit(flush_at_exit, NULL); // HERE
#endif
}
