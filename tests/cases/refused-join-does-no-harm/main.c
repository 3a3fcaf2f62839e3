// rule: join-deadlock
// fails: never
// Three threads come to their own pthread_join, which returns EDEADLK at once. One expects that status, one ignores it and
// ends, and one is in exit(), which goes on.
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_t careful, careless, last;
static sem_t go, done;

static void *run_careful(void *unused) {
  sem_wait(&go);
  int status = pthread_join(careful, NULL);
  if (status != 0 && status != EDEADLK)
    abort();
  sem_post(&done);
  return NULL;
}

static void *run_careless(void *unused) {
  sem_wait(&go);
  pthread_join(careless, NULL);
  sem_post(&done);
  return NULL;
}

static void *run_last(void *unused) {
  sem_wait(&go);
  exit(0);
}

static void join_last(void) { pthread_join(last, NULL); }

int main(void) {
  sem_init(&go, 0, 0);
  sem_init(&done, 0, 0);
  atexit(join_last);
  pthread_create(&careful, NULL, run_careful, NULL);
  pthread_create(&careless, NULL, run_careless, NULL);
  for (int i = 0; i < 2; i++)
    sem_post(&go);
  for (int i = 0; i < 2; i++)
    sem_wait(&done);
  pthread_create(&last, NULL, run_last, NULL);
  sem_post(&go);
  pause();
}
