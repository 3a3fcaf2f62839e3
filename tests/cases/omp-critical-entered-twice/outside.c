// Stands for the OpenMP runtime, with one lock for the sections that have no name and one for the only name.
#include <pthread.h>

static pthread_mutex_t unnamed = PTHREAD_MUTEX_INITIALIZER, named = PTHREAD_MUTEX_INITIALIZER;

void GOMP_critical_start(void) { pthread_mutex_lock(&unnamed); }
void GOMP_critical_end(void) { pthread_mutex_unlock(&unnamed); }
void GOMP_critical_name_start(void **name) { pthread_mutex_lock(&named); }
void GOMP_critical_name_end(void **name) { pthread_mutex_unlock(&named); }
