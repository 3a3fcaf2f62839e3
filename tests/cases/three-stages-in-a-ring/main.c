// rule: lock-order
// fails: hang
// Each of three stages holds its own lock while it takes the next one's, and the last takes the first's. No two of
// them conflict. The fix has the last take the first's before its own.
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t input = PTHREAD_MUTEX_INITIALIZER, work = PTHREAD_MUTEX_INITIALIZER,
                       output = PTHREAD_MUTEX_INITIALIZER;

static void move(pthread_mutex_t *from, pthread_mutex_t *to) {
  pthread_mutex_lock(from);
  usleep(300000);
  pthread_mutex_lock(to); // HERE
  pthread_mutex_unlock(to);
  pthread_mutex_unlock(from);
}

static void *decode(void *unused) {
  move(&input, &work);
  return unused;
}

static void *encode(void *unused) {
  move(&work, &output);
  return unused;
}

int main(void) {
  pthread_t threads[2];
  pthread_create(&threads[0], NULL, decode, NULL);
  pthread_create(&threads[1], NULL, encode, NULL);
#ifdef FIXED
  move(&input, &output);
#else
  move(&output, &input);
#endif
  pthread_join(threads[0], NULL);
  pthread_join(threads[1], NULL);
}
