// rule: lock-order
// fails: hang
// Both threads take the queue's mutex before the log's. But the consumer waits with the log's held, and so has to
// take the queue's again under it. The fix takes the log's after the wait.
#include <pthread.h>
#include <semaphore.h>
#include <stddef.h>

static pthread_mutex_t queue_mutex = PTHREAD_MUTEX_INITIALIZER, log_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t filled = PTHREAD_COND_INITIALIZER;
static sem_t listening;
static int items, logged;

static void await_item(pthread_mutex_t *mutex) {
    while (!items)
        pthread_cond_wait(&filled, mutex); // HERE
}

static void *consume(void *unused) {
    pthread_mutex_lock(&queue_mutex);
    sem_post(&listening);
#ifdef FIXED
    await_item(&queue_mutex);
    pthread_mutex_lock(&log_mutex);
#else
    pthread_mutex_lock(&log_mutex);
    await_item(&queue_mutex); // HERE
#endif
    logged++;
    pthread_mutex_unlock(&log_mutex);
    pthread_mutex_unlock(&queue_mutex);
    return unused;
}

int main(void) {
    pthread_t consumer;
    sem_init(&listening, 0, 0);
    pthread_create(&consumer, NULL, consume, NULL);
    sem_wait(&listening);
    pthread_mutex_lock(&queue_mutex);
    items++;
    pthread_cond_signal(&filled);
    pthread_mutex_lock(&log_mutex);
    logged++;
    pthread_mutex_unlock(&log_mutex);
    pthread_mutex_unlock(&queue_mutex);
    return pthread_join(consumer, NULL);
}
