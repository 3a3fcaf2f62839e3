#include <pthread.h>

void unlock_at_end(pthread_mutex_t **mutex) { pthread_mutex_unlock(*mutex); }
