// rule: self-deadlock
// fails: hang
// The lock and the unlock are found by name through one wrapper and one local. A callee takes the lock again.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

typedef int (*step)(pthread_mutex_t *);
static step take, give;

static void *find(const char *name) {
    void *found = dlsym(RTLD_DEFAULT, name);
    if (!found)
        abort();
    return found;
}

static void bind_all(void) {
    void *found = find("pthread_mutex_lock");
    take = (step)found;
    found = find("pthread_mutex_unlock");
    give = (step)found;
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
