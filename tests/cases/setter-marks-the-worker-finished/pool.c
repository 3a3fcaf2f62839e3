// rule: join-deadlock
// fails: hang
// verdict: plausible
// A worker is joined under the lock once it is marked finished. The mark must come after its last use of the lock.
#include <pthread.h>
#include <unistd.h>

enum state { RUNNING = 1, FINISHED = 7 };

struct worker {
    pthread_t thread;
    volatile int state;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct worker worker;
static int jobs;

static void set_state(struct worker *one, enum state state)
{
    one->state = state;
}

static void *run(void *data)
{
#ifndef FIXED
    set_state(data, FINISHED);
    usleep(300000);
#endif
    pthread_mutex_lock(&lock);
    jobs++;
    pthread_mutex_unlock(&lock);
#ifdef FIXED
    set_state(data, FINISHED);
#endif
    return NULL;
}

static void reap(struct worker *one)
{
    if (one->state == FINISHED)
        pthread_join(one->thread, NULL); // HERE
}

void pool_start(void)
{
    set_state(&worker, RUNNING);
    pthread_create(&worker.thread, NULL, run, &worker);
}

void pool_tidy(void)
{
    pthread_mutex_lock(&lock);
    reap(&worker);
    pthread_mutex_unlock(&lock);
}
