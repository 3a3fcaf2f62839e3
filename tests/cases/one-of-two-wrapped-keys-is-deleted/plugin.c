// rule: unload-dangling
// fails: crash
// Two keys are made through one wrapper in another file, and the finaliser deletes only the first.
#include "slot.h"
#include <stdlib.h>

static pthread_key_t line_slot, cache_slot;

static void release_line(void *line) { free(line); }
static void release_cache(void *cache) { free(cache); }

__attribute__((constructor)) static void start(void) {
  slot_create(&line_slot, release_line);
  slot_create(&cache_slot, release_cache); // HERE
}

__attribute__((destructor)) static void stop(void) {
  slot_destroy(&line_slot);
#ifdef FIXED
  slot_destroy(&cache_slot);
#endif
}

void plugin_run(void) {
  slot_set(&line_slot, malloc(80));
  slot_set(&cache_slot, malloc(800));
}
