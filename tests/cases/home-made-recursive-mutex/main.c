// rule: exit-deadlock
// fails: hang
// A lock is made recursive by hand, by recording its owner. The exit handler goes round the wrapper and takes the
// mutex inside. The fix uses the wrapper.
#include <pthread.h>
#include <stdlib.h>

struct nested_lock {
  pthread_mutex_t mutex;
  pthread_t owner;
  int depth;
};

static struct nested_lock heap_lock = {PTHREAD_MUTEX_INITIALIZER};

static void enter(struct nested_lock *lock) {
  if (!pthread_equal(lock->owner, pthread_self())) {
    pthread_mutex_lock(&lock->mutex);
    lock->owner = pthread_self();
  }
  lock->depth++;
}

static void leave(struct nested_lock *lock) {
  if (--lock->depth == 0) {
    lock->owner = 0;
    pthread_mutex_unlock(&lock->mutex);
  }
}

static void release_heap(void) {
#ifdef FIXED
  enter(&heap_lock);
  leave(&heap_lock);
#else
  pthread_mutex_lock(&heap_lock.mutex); // HERE
  pthread_mutex_unlock(&heap_lock.mutex);
#endif
}

static void grow(int pages) {
  enter(&heap_lock);
  if (pages < 2) exit(0);
  leave(&heap_lock);
}

int main(int argc, char **argv) {
  atexit(release_heap);
  grow(argc);
}
