// rule: self-deadlock
// fails: hang
// verdict: plausible
// Draining counts a timed wait under the lock if its timeout, a double, is positive. The caller that holds the lock
// passes -1. The bug passes 1.
#include <pthread.h>

static pthread_mutex_t tank_lock = PTHREAD_MUTEX_INITIALIZER;
static int timed_waits, drains;

void drain(double timeout)
{
    if (timeout > 0) {
        pthread_mutex_lock(&tank_lock);
        timed_waits++;
        pthread_mutex_unlock(&tank_lock);
    }
    drains++;
}

int main(void)
{
    pthread_mutex_lock(&tank_lock);
#ifdef FIXED
    drain(-1);
#else
    drain(1); // HERE
#endif
    pthread_mutex_unlock(&tank_lock);
    return 0;
}
