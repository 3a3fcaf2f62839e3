// rule: lock-leak
// fails: hang
// pthread_cleanup_pop(0) drops the routine without running it, so the lock stays held. An early return does run it.
#include <pthread.h>

static pthread_mutex_t stock_mutex = PTHREAD_MUTEX_INITIALIZER;
static int stock = 5;

static void unlock(void *mutex) { pthread_mutex_unlock(static_cast<pthread_mutex_t *>(mutex)); }

static void sell(int amount) {
    pthread_mutex_lock(&stock_mutex); // HERE
    pthread_cleanup_push(unlock, &stock_mutex);
    if (amount > stock)
        return;
    stock -= amount;
#ifdef FIXED
    pthread_cleanup_pop(1);
#else
    pthread_cleanup_pop(0);
#endif
}

int main() {
    sell(9);
    sell(1);
    sell(1);
    return stock != 3;
}
