// rule: unload-dangling
// fails: crash
// A C11 key keeps each thread's last error. The fix deletes it in an atexit handler, which dlclose runs.
#include <stdlib.h>
#include <string.h>
#include <threads.h>

static tss_t error_key;
static once_flag error_once = ONCE_FLAG_INIT;

static void drop_error(void *text) { free(text); }

#ifdef FIXED
static void delete_key(void) { tss_delete(error_key); }
#endif

static void create_key(void) {
  tss_create(&error_key, drop_error); // HERE
#ifdef FIXED
  atexit(delete_key);
#endif
}

void plugin_run(void) {
  call_once(&error_once, create_key);
  tss_set(error_key, strdup("no such user"));
}
