// rule: exit-deadlock
// fails: hang
// Two statics have one type of lock. The handler takes the held one only if no failure was noted, which the fix does.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

struct latch {
    pthread_mutex_t mutex;
};

static struct latch settings = {PTHREAD_MUTEX_INITIALIZER}, hooks = {PTHREAD_MUTEX_INITIALIZER};
static int has_failed;

static void pass(struct latch *latch)
{
    pthread_mutex_lock(&latch->mutex);
    pthread_mutex_unlock(&latch->mutex);
}

static void stop(void)
{
    pass(&hooks);
    if (!has_failed)
        pass(&settings);
}

static void set_failed(int value)
{
    for (int i = 0; i < 2; i++)
        fflush(NULL);
    has_failed = value;
}

int main(void)
{
    atexit(stop);
    pthread_mutex_lock(&settings.mutex);
    if (!fopen("no such file", "r")) {
#ifdef FIXED
        set_failed(1);
#else
        set_failed(0);
#endif
        exit(0); // HERE
    }
    pthread_mutex_unlock(&settings.mutex);
    return 0;
}
