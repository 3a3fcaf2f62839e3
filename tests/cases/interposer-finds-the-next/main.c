// rule: self-deadlock
// fails: never
// A function stands in for the library's, and calls that one under a lock. The lookup does not give it itself.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>

static pthread_mutex_t tally = PTHREAD_MUTEX_INITIALIZER;
static int (*real_rand)(void);

static void bind_real(void) {
    real_rand = (int (*)(void))dlsym(RTLD_NEXT, "rand");
}

int rand(void) {
    pthread_mutex_lock(&tally);
    int number = real_rand();
    pthread_mutex_unlock(&tally);
    return number;
}

int main(void) {
    bind_real();
    return rand() < 0;
}
