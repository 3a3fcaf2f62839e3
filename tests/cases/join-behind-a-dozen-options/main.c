// rule: join-deadlock
// fails: hang
// A pool joins its worker under its lock. The worker takes that lock only when a dozen options are all set, and the pool
// never sets two. The bug takes it whatever the options are.
#include <pthread.h>

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static int on[12], retired;

static void retire(void) {
  pthread_mutex_lock(&pool_lock);
  retired++;
  pthread_mutex_unlock(&pool_lock);
}

static void *work(void *unused) {
#ifdef FIXED
  if (on[0] && on[1] && on[2] && on[3] && on[4] && on[5] && on[6] && on[7] && on[8] && on[9] && on[10] && on[11])
#endif
    retire();
  return unused;
}

int main(int argc, char **argv) {
  pthread_t worker;
  on[argc % 12] = 1;
  pthread_mutex_lock(&pool_lock);
  pthread_create(&worker, NULL, work, argv);
  pthread_join(worker, NULL); // HERE
  pthread_mutex_unlock(&pool_lock);
  return 0;
}
