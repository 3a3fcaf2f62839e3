// rule: lock-leak
// fails: never
// flags: -fexceptions
// The thread ends with the lock held, but the clean-up routine that it pushed releases it.
#include <pthread.h>
#include <stddef.h>

static pthread_mutex_t inbox_mutex = PTHREAD_MUTEX_INITIALIZER;
static int letters;

static void unlock(void *mutex) { pthread_mutex_unlock((pthread_mutex_t *)mutex); }

static void *read_letter(void *unused) {
    pthread_mutex_lock(&inbox_mutex);
    pthread_cleanup_push(unlock, &inbox_mutex);
    if (letters == 0)
        pthread_exit(unused);
    letters--;
    pthread_cleanup_pop(0);
    pthread_mutex_unlock(&inbox_mutex);
    return unused;
}

int main(void) {
    pthread_t reader;
    pthread_create(&reader, NULL, read_letter, NULL);
    pthread_join(reader, NULL);
    pthread_mutex_lock(&inbox_mutex);
    letters++;
    pthread_mutex_unlock(&inbox_mutex);
    return 0;
}
