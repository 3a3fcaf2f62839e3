// rule: unload-dangling
// fails: crash
// The only deletion is on the error path of the set-up. The fix adds one to the function that the host calls last.
#include <pthread.h>
#include <stdlib.h>

static pthread_key_t session_key;
static char *table;

static void end_session(void *session) { free(session); }

int plugin_open(void) {
  if (pthread_key_create(&session_key, end_session) != 0) // HERE
    return -1;
  table = malloc(64);
  if (!table) {
    pthread_key_delete(session_key);
    return -1;
  }
  return 0;
}

void plugin_run(void) { pthread_setspecific(session_key, malloc(16)); }

void plugin_close(void) {
#ifdef FIXED
  pthread_key_delete(session_key);
#endif
  free(table);
}
