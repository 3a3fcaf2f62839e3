// rule: unload-dangling
// fails: crash
// The plugin adds its table of functions to the host's list as it loads, and never takes it out.
#include "host.h"

static int probe_wave(const char *file) { return file[0] == 'w'; }

static struct codec wave = {"wave", probe_wave};

__attribute__((constructor)) static void start(void) {
  codec_add(&wave); // HERE
}

#ifdef FIXED
__attribute__((destructor)) static void stop(void) { codec_remove(&wave); }
#endif
