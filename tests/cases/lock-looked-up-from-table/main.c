// rule: self-deadlock
// fails: hang
// A table pairs each name with the pointer that gets its function. A callee takes the lock again.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

typedef int (*step)(pthread_mutex_t *);
static step take, give;

static const struct {
    const char *name;
    void **slot;
} wanted[] = {{"pthread_mutex_lock", (void **)&take}, {"pthread_mutex_unlock", (void **)&give}};

static void bind_all(void) {
    for (int i = 0; i < 2; i++)
        *wanted[i].slot = dlsym(RTLD_DEFAULT, wanted[i].name);
}

static pthread_mutex_t queue = PTHREAD_MUTEX_INITIALIZER;
static int length;

static void push(void) {
    take(&queue);
    length++;
    give(&queue);
}

int main(void) {
    bind_all();
    take(&queue);
#ifdef FIXED
    give(&queue);
    push();
#else
    push(); // HERE
    give(&queue);
#endif
    return 0;
}
