// rule: lock-order
// fails: hang
// A lock is a mutex or a spin lock, as its table says, and is taken on both sides of the log's lock. The fix keeps one
// order. Its two forms are one lock, and in no order with each other.
#include <pthread.h>
#include <unistd.h>

struct any_lock {
  union {
    pthread_mutex_t mutex;
    pthread_spinlock_t spin;
  } as;
  int spins;
};

struct endpoint {
  struct any_lock lock;
};

static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;

void poll_device(struct endpoint *endpoint);

static void take(struct any_lock *lock) {
  if (lock->spins)
    pthread_spin_lock(&lock->as.spin);
  else
    pthread_mutex_lock(&lock->as.mutex);
}

static void give(struct any_lock *lock) {
  if (lock->spins)
    pthread_spin_unlock(&lock->as.spin);
  else
    pthread_mutex_unlock(&lock->as.mutex);
}

static void *progress(void *argument) {
  struct endpoint *endpoint = argument;
  take(&endpoint->lock);
  poll_device(endpoint);
  give(&endpoint->lock);
  take(&endpoint->lock);
  usleep(200000);
  pthread_mutex_lock(&log_lock); // HERE
  pthread_mutex_unlock(&log_lock);
  give(&endpoint->lock);
  return NULL;
}

static void describe(struct endpoint *endpoint) {
#ifdef FIXED
  take(&endpoint->lock);
  pthread_mutex_lock(&log_lock);
#else
  pthread_mutex_lock(&log_lock);
  usleep(200000);
  take(&endpoint->lock); // HERE
#endif
  pthread_mutex_unlock(&log_lock);
  give(&endpoint->lock);
}

int main(void) {
  static struct endpoint endpoint = {{{PTHREAD_MUTEX_INITIALIZER}, 0}};
  pthread_t threads[2];
  for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, progress, &endpoint);
  describe(&endpoint);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}
