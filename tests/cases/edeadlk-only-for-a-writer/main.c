// rule: self-deadlock
// fails: hang
// An rwlock refuses its writer a second hold, which reindex() handles. A reader that asks to write just waits.
#include <errno.h>
#include <pthread.h>

static pthread_rwlock_t index_lock = PTHREAD_RWLOCK_INITIALIZER;
static int generation;

static void reindex(void) {
    switch (pthread_rwlock_wrlock(&index_lock)) { // HERE
    case EDEADLK:
        generation++;
        break;
    default:
        generation++;
        pthread_rwlock_unlock(&index_lock);
    }
}

int main(void) {
#ifdef FIXED
    pthread_rwlock_wrlock(&index_lock);
#else
    pthread_rwlock_rdlock(&index_lock);
#endif
    reindex(); // HERE
    pthread_rwlock_unlock(&index_lock);
    return generation != 1;
}
