// rule: self-deadlock
// fails: hang
// A lock is made recursive by hand. It is taken again after work on another object of its class, which
// changes fields of the same names. The bug goes round the wrapper.
#include <pthread.h>

struct gate {
    pthread_mutex_t mutex;
    pthread_t owner;
    int depth;
};
static struct gate outer = {PTHREAD_MUTEX_INITIALIZER}, other = {PTHREAD_MUTEX_INITIALIZER};

static void enter(struct gate *gate)
{
    pthread_t self = pthread_self();
    if (gate->owner == self) {
        gate->depth++;
        return;
    }
    pthread_mutex_lock(&gate->mutex);
    gate->owner = self;
    gate->depth++;
}

static void leave(struct gate *gate)
{
    if (--gate->depth)
        return;
    gate->owner = 0;
    pthread_mutex_unlock(&gate->mutex);
}

static void flush(void)
{
#ifdef FIXED
    enter(&outer);
    leave(&outer);
#else
    pthread_mutex_lock(&outer.mutex); // HERE
    pthread_mutex_unlock(&outer.mutex);
#endif
}

int main(void)
{
    enter(&outer);
    enter(&other);
    leave(&other);
    flush();
    leave(&outer);
    pthread_mutex_lock(&outer.mutex);
    return pthread_mutex_unlock(&outer.mutex);
}
