// rule: unload-dangling
// fails: crash
// The destructor only wraps free. The fix passes free itself, which outlives the plugin.
#include <pthread.h>
#include <stdlib.h>

static pthread_key_t name_key;

void free_name(void *name) { free(name); }

__attribute__((constructor)) static void start(void) {
#ifdef FIXED
  pthread_key_create(&name_key, free);
#else
  pthread_key_create(&name_key, free_name); // HERE
#endif
}

void plugin_run(void) { pthread_setspecific(name_key, malloc(32)); }
