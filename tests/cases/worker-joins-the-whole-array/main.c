// rule: join-deadlock
// fails: crash
// A worker that meets an error shuts the pool down, which joins each thread and asserts success. The fix lets EDEADLK pass.
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

struct pool {
  pthread_t threads[4];
  int count;
  sem_t go, done;
};

static void pool_stop(struct pool *pool) {
  for (int i = 0; i < pool->count; i++) {
    int status = pthread_join(pool->threads[i], NULL); // HERE
#ifdef FIXED
    if (status == EDEADLK)
      continue;
#endif
    assert(status == 0);
  }
}

static void *work(void *argument) {
  struct pool *pool = argument;
  char byte;
  sem_wait(&pool->go);
  if (read(-1, &byte, 1) < 0)
    pool_stop(pool); // HERE
  sem_post(&pool->done);
  return NULL;
}

int main(void) {
  static struct pool pool;
  pool.count = 1;
  sem_init(&pool.go, 0, 0);
  sem_init(&pool.done, 0, 0);
  for (int i = 0; i < pool.count; i++)
    pthread_create(&pool.threads[i], NULL, work, &pool);
  sem_post(&pool.go);
  return sem_wait(&pool.done);
}
