// rule: self-deadlock
// fails: hang
// A traced request takes the lock to count itself. The fast path holds the lock, and forgets to turn traced requests
// away. The fix tests both bits at once.
#include <pthread.h>

enum { SLOW = 1 << 0, TRACED = 1 << 3 };

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static int traced;

static void submit(unsigned options) {
  if (options & TRACED) {
    pthread_mutex_lock(&queue_lock); // HERE
    traced++;
    pthread_mutex_unlock(&queue_lock);
  }
}

void submit_fast(int options) {
#ifdef FIXED
  if (options & (SLOW | TRACED))
#else
  if (options & SLOW)
#endif
    return;
  pthread_mutex_lock(&queue_lock);
  submit(options); // HERE
  pthread_mutex_unlock(&queue_lock);
}

int main(int argc, char **argv) {
  submit_fast(argc * TRACED);
  return traced;
}
