// rule: self-deadlock
// fails: hang
// One helper runs the outer step and, inside that, the inner one, which locks what the first caller holds.
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int steps;

static void run(void (*step)(void))
{
    step();
}

static void inner(void)
{
    pthread_mutex_lock(&lock); // HERE
    steps++;
    pthread_mutex_unlock(&lock);
}

static void inner_locked(void)
{
    steps++;
}

static void outer(void)
{
#ifdef FIXED
    run(inner_locked);
#else
    run(inner);
#endif
}

static void update(void)
{
    pthread_mutex_lock(&lock);
    run(outer);
    pthread_mutex_unlock(&lock);
}

int main(void)
{
    inner();
    inner_locked();
    update();
    return 0;
}
