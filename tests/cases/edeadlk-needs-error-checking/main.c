// rule: self-deadlock
// fails: hang
// The code is ready for EDEADLK, but only the fix's error-checking mutex ever returns it.
#include <errno.h>
#include <pthread.h>

static pthread_mutex_t trace_mutex;
static int lines;

static void trace_open(void) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
#ifdef FIXED
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ERRORCHECK);
#else
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_NORMAL);
#endif
    pthread_mutex_init(&trace_mutex, &attributes);
}

static int enter(void) { return pthread_mutex_lock(&trace_mutex); }

static void trace_line(void) {
    int status = enter(); // HERE
    if (status == EDEADLK)
        return;
    lines++;
    pthread_mutex_unlock(&trace_mutex);
}

static void trace_rotate(void) {
    pthread_mutex_lock(&trace_mutex);
    trace_line(); // HERE
    lines = 0;
    pthread_mutex_unlock(&trace_mutex);
}

int main(void) {
    trace_open();
    trace_rotate();
    return lines;
}
