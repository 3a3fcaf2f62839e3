#include "slot.h"

void slot_create(pthread_key_t *slot, void (*release)(void *)) { pthread_key_create(slot, release); }
void slot_destroy(pthread_key_t *slot) { pthread_key_delete(*slot); }
void slot_set(pthread_key_t *slot, void *value) { pthread_setspecific(*slot, value); }
