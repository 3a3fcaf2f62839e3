// rule: exit-deadlock
// fails: hang
// A monitor is taken by storing the name of its owner. It is held across exit, and the exit handler waits
// for it.
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static const char *owner;

static void begin(const char *who)
{
    pthread_mutex_lock(&mutex);
    while (owner)
        pthread_cond_wait(&changed, &mutex);
    owner = who;
    pthread_mutex_unlock(&mutex);
}

static void end(void)
{
    pthread_mutex_lock(&mutex);
    owner = NULL;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&mutex);
}

static int entries;

static void flush(void)
{
    begin(__func__);
    entries = 0;
    end();
}

static void add(int count)
{
    begin(__func__);
    if (count < 4) {
#ifdef FIXED
        end();
#endif
        exit(0); // HERE
    }
    entries += count;
    end();
}

int main(int argc, char **argv)
{
    atexit(flush);
    add(argc);
    return !argv;
}
