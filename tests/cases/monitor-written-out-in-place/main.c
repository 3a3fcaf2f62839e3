// rule: exit-deadlock
// fails: hang
// Each user spells the monitor out, with no function for it. It is held across exit, and the exit handler
// waits for it.
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int busy;

#define BEGIN()                                  \
    do {                                         \
        pthread_mutex_lock(&mutex);              \
        while (busy)                             \
            pthread_cond_wait(&changed, &mutex); \
        busy = 1;                                \
        pthread_mutex_unlock(&mutex);            \
    } while (0)

#define END()                            \
    do {                                 \
        pthread_mutex_lock(&mutex);      \
        busy = 0;                        \
        pthread_cond_signal(&changed);   \
        pthread_mutex_unlock(&mutex);    \
    } while (0)

static int entries;

static void flush(void)
{
    BEGIN();
    entries = 0;
    END();
}

static void add(int count)
{
    BEGIN();
    if (count < 4) {
#ifdef FIXED
        END();
#endif
        exit(0); // HERE
    }
    entries += count;
    END();
}

int main(int argc, char **argv)
{
    atexit(flush);
    add(argc);
    return !argv;
}
