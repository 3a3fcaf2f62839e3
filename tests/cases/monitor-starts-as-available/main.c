// rule: exit-deadlock
// fails: hang
// A flag says that the port is free. It is cleared across exit, and the exit handler waits for it.
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int available = 1;

static void begin(void)
{
    pthread_mutex_lock(&mutex);
    while (!available)
        pthread_cond_wait(&changed, &mutex);
    available = 0;
    pthread_mutex_unlock(&mutex);
}

static void end(void)
{
    pthread_mutex_lock(&mutex);
    available = 1;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&mutex);
}

static int entries;

static void flush(void)
{
    begin();
    entries = 0;
    end();
}

static void add(int count)
{
    begin();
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
