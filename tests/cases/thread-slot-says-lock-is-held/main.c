// rule: self-deadlock
// fails: hang
// count() takes the lock unless the thread's slot says that it is inside already. The bug leaves the slot empty.
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t inside;
static int entries;

static void count(void) {
    if (!pthread_getspecific(inside))
        pthread_mutex_lock(&lock); // HERE
    entries++;
    if (!pthread_getspecific(inside))
        pthread_mutex_unlock(&lock);
}

static void count_twice(void) {
    pthread_mutex_lock(&lock);
#ifdef FIXED
    pthread_setspecific(inside, &lock);
#else
    pthread_setspecific(inside, NULL);
#endif
    count();
    count();
    pthread_setspecific(inside, NULL);
    pthread_mutex_unlock(&lock);
}

int main(void) {
    pthread_key_create(&inside, NULL);
    count();
    count_twice();
    return entries != 3;
}
