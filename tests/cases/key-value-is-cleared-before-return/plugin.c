// rule: unload-dangling
// fails: never
// The key has a value only during a call, so its destructor never runs after the unload.
#include <pthread.h>
#include <stdlib.h>

static pthread_key_t state_key;

static void drop_state(void *state) { free(state); }

__attribute__((constructor)) static void start(void) {
  pthread_key_create(&state_key, drop_state);
}

static void work(void) { *(int *)pthread_getspecific(state_key) = 1; }

void plugin_run(void) {
  int *state = malloc(sizeof *state);
  pthread_setspecific(state_key, state);
  work();
  pthread_setspecific(state_key, NULL);
  free(state);
}
