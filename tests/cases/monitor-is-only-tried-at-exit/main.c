// rule: exit-deadlock
// fails: hang
// A monitor is held across exit, and the exit handler waits for it. In the fix it gives up after a while.
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int busy;

static void begin(void)
{
    pthread_mutex_lock(&mutex);
    while (busy)
        pthread_cond_wait(&changed, &mutex);
    busy = 1;
    pthread_mutex_unlock(&mutex);
}

int begin_soon(void)
{
    struct timespec deadline = {time(NULL), 0};
    pthread_mutex_lock(&mutex);
    while (busy) {
        if (pthread_cond_timedwait(&changed, &mutex, &deadline) != 0) {
            pthread_mutex_unlock(&mutex);
            return 0;
        }
    }
    busy = 1;
    pthread_mutex_unlock(&mutex);
    return 1;
}

static void end(void)
{
    pthread_mutex_lock(&mutex);
    busy = 0;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&mutex);
}

static void at_end(void)
{
#ifdef FIXED
    if (!begin_soon())
        return;
#else
    begin();
#endif
    end();
}

int main(int argc, char **argv)
{
    atexit(at_end);
    begin();
    if (argc < 4)
        exit(0); // HERE
    end();
    return !argv;
}
