// rule: exit-deadlock
// fails: hang
// One variable is -1 for a writer, or the number of readers. A reader exits, and the exit handler wants to
// write. The fix only reads.
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int users;

static void begin_write(void)
{
    pthread_mutex_lock(&mutex);
    while (users != 0)
        pthread_cond_wait(&changed, &mutex);
    users = -1;
    pthread_mutex_unlock(&mutex);
}

static void begin_read(void)
{
    pthread_mutex_lock(&mutex);
    while (users < 0)
        pthread_cond_wait(&changed, &mutex);
    users++;
    pthread_mutex_unlock(&mutex);
}

static void end(void)
{
    pthread_mutex_lock(&mutex);
    if (users < 0)
        users = 0;
    else
        users--;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&mutex);
}

static void at_end(void)
{
#ifdef FIXED
    begin_read();
#else
    begin_write();
#endif
    end();
}

int main(int argc, char **argv)
{
    begin_write();
    end();
    atexit(at_end);
    begin_read();
    if (argc < 4)
        exit(0); // HERE
    end();
    return !argv;
}
