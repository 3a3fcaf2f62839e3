// rule: unload-dangling
// fails: crash
// A wrapper notes each key in a table. The fix has the finaliser delete those copies.
#include <pthread.h>
#include <stdlib.h>

static pthread_key_t made[4], name_key;
static int made_count;

static void make_key(pthread_key_t *key, void (*release)(void *)) {
  pthread_key_create(key, release);
  made[made_count++] = *key;
}

static void drop_name(void *name) { free(name); }

void plugin_run(void) {
  make_key(&name_key, drop_name); // HERE
  pthread_setspecific(name_key, malloc(32));
}

__attribute__((destructor)) static void stop(void) {
#ifdef FIXED
  for (int i = 0; i < made_count; i++)
    pthread_key_delete(made[i]);
#endif
  made_count = 0;
}
