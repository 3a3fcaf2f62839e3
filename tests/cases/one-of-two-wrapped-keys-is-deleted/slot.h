#include <pthread.h>

void slot_create(pthread_key_t *slot, void (*release)(void *));
void slot_destroy(pthread_key_t *slot);
void slot_set(pthread_key_t *slot, void *value);
