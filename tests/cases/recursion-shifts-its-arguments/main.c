// rule: exit-deadlock
// fails: hang
// Each turn of a recursion moves the arguments along by one, and the first decides on an exit. The third is
// set, or in the fix none.
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int turns;

static void flush(void)
{
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
}

static void check(int now, int next, int last)
{
    if (now)
        exit(0);
    if (access(turns++ < 4 ? "/" : "", F_OK) == 0)
        check(next, last, 0);
}

int main(void)
{
    atexit(flush);
    pthread_mutex_lock(&lock);
#ifdef FIXED
    check(0, 0, 0);
#else
    check(0, 0, 1); // HERE
#endif
    pthread_mutex_unlock(&lock);
    return 0;
}
