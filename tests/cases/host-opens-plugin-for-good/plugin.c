// rule: unload-dangling
// fails: crash
// The plugin's key is never deleted. The fix is in the host, which opens it with RTLD_NODELETE.
#include <pthread.h>
#include <stdlib.h>

static pthread_key_t state_key;

static void drop_state(void *state) { free(state); }

__attribute__((constructor)) static void start(void) {
  pthread_key_create(&state_key, drop_state); // HERE
}

void plugin_run(void) { pthread_setspecific(state_key, malloc(32)); }
