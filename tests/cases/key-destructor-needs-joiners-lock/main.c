// rule: join-deadlock
// fails: hang
// A key's destructor gives the thread's buffer back under the lock that the joiner holds. The fix's worker empties the key.
#include <pthread.h>

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t buffer_key;
static char buffer[64];
static int spare;

static void give_back(void *unused) {
  pthread_mutex_lock(&pool_lock); // HERE
  spare++;
  pthread_mutex_unlock(&pool_lock);
}

static void *work(void *unused) {
  pthread_setspecific(buffer_key, buffer);
#ifdef FIXED
  pthread_setspecific(buffer_key, NULL);
#endif
  return NULL;
}

int main(void) {
  pthread_t worker;
  pthread_key_create(&buffer_key, give_back);
  pthread_mutex_lock(&pool_lock);
  pthread_create(&worker, NULL, work, NULL);
  pthread_join(worker, NULL); // HERE
  return pthread_mutex_unlock(&pool_lock);
}
