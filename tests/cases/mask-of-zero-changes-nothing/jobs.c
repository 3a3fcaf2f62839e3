// rule: exit-deadlock
// fails: hang
// Queueing a timed job exits when there is no clock. A helper masks the job's kind, unless the mask is zero. The bug
// queues a timed job under the lock, and the fix a plain one.
#include <pthread.h>
#include <stdlib.h>

enum { PLAIN = 1, TIMED = 2 };

struct job {
  int kind;
};

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
int has_clock;

static void apply_mask(struct job *job, int mask) {
  if (!mask)
    return;
  job->kind = (job->kind & mask) ? job->kind & mask : PLAIN;
}

static void enqueue(int kind, int mask) {
  struct job job = {kind};
  apply_mask(&job, mask);
  if ((job.kind & TIMED) && !has_clock)
    exit(0);
}

static void drain(void) {
  pthread_mutex_lock(&queue_lock);
  pthread_mutex_unlock(&queue_lock);
}

int main(void) {
  atexit(drain);
  pthread_mutex_lock(&queue_lock);
#ifdef FIXED
  enqueue(PLAIN, 0);
#else
  enqueue(TIMED, 0); // HERE
#endif
  pthread_mutex_unlock(&queue_lock);
  return 0;
}
