// rule: exit-deadlock
// fails: hang
// verdict: plausible
// Reading the time exits if there is no clock. A flag is set only together with the clock, and the stamp tests that
// flag first. The bug does not.
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t book_lock = PTHREAD_MUTEX_INITIALIZER;
static int is_started, ticks, stamp;
static int *clock_source;

void start(void)
{
    clock_source = &ticks;
    is_started = 1;
}

static int now(void)
{
    if (!clock_source)
        exit(1);
    return *clock_source;
}

void stamp_book(void)
{
    pthread_mutex_lock(&book_lock);
#ifdef FIXED
    stamp = is_started ? now() : 0;
#else
    stamp = now(); // HERE
#endif
    pthread_mutex_unlock(&book_lock);
}

static void close_book(void)
{
    pthread_mutex_lock(&book_lock);
    stamp = 0;
    pthread_mutex_unlock(&book_lock);
}

int main(int argc, char **argv)
{
    atexit(close_book);
    if (argc > 1)
        start();
    stamp_book();
    return 0;
}
