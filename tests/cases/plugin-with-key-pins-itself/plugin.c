// rule: unload-dangling
// fails: crash
// The key is never deleted. The fix opens the plugin again with RTLD_NODELETE, so that it stays mapped.
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

static pthread_key_t state_key;

static void drop_state(void *state) { free(state); }

__attribute__((constructor)) static void start(void) {
  pthread_key_create(&state_key, drop_state); // HERE
#ifdef FIXED
  Dl_info self;
  if (dladdr((void *)drop_state, &self))
    dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
#endif
}

void plugin_run(void) { pthread_setspecific(state_key, malloc(32)); }
