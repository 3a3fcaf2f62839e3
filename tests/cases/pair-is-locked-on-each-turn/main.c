// rule: lock-order
// fails: hang
// A helper locks a subscription and then its queue, if it has one, on each turn of a loop. Another thread takes the
// queue first. The fix has it use the helper too.
#include <pthread.h>
#include <unistd.h>

struct queue {
  pthread_mutex_t lock;
};

struct subscription {
  pthread_mutex_t lock;
  struct queue *queue;
};

void deliver(struct subscription *subscription);

static void lock_both(struct subscription *subscription) {
  pthread_mutex_lock(&subscription->lock);
  usleep(100000);
  if (subscription->queue) pthread_mutex_lock(&subscription->queue->lock); // HERE
}

static void unlock_both(struct subscription *subscription) {
  if (subscription->queue) pthread_mutex_unlock(&subscription->queue->lock);
  pthread_mutex_unlock(&subscription->lock);
}

static void *expire(void *subscription) {
  for (int turn = 0; turn < 2; turn++) {
    lock_both(subscription);
    deliver(subscription);
    unlock_both(subscription);
  }
  return NULL;
}

static void drain(struct subscription *subscription) {
#ifdef FIXED
  lock_both(subscription);
#else
  pthread_mutex_lock(&subscription->queue->lock);
  usleep(200000);
  pthread_mutex_lock(&subscription->lock); // HERE
#endif
  unlock_both(subscription);
}

int main(void) {
  static struct queue queue = {PTHREAD_MUTEX_INITIALIZER};
  static struct subscription subscription = {PTHREAD_MUTEX_INITIALIZER, &queue};
  pthread_t timer;
  pthread_create(&timer, NULL, expire, &subscription);
  drain(&subscription);
  pthread_join(timer, NULL);
}
