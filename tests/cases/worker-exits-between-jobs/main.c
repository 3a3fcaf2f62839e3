// rule: exit-wait
// fails: never
// The handler waits for the job in hand, and the worker exits only once it has said that this is done.
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t posted = PTHREAD_COND_INITIALIZER, idle = PTHREAD_COND_INITIALIZER;
static int job = 1;

static void *work(void *unused) {
  for (;;) {
    pthread_mutex_lock(&lock);
    while (!job)
      pthread_cond_wait(&posted, &lock);
    int failed = !getenv("JOB_INPUT");
    job = 0;
    pthread_cond_broadcast(&idle);
    pthread_mutex_unlock(&lock);
    if (failed)
      exit(0);
  }
}

static void drain(void) {
  pthread_mutex_lock(&lock);
  while (job)
    pthread_cond_wait(&idle, &lock);
  pthread_mutex_unlock(&lock);
}

int main(void) {
  pthread_t worker;
  atexit(drain);
  pthread_create(&worker, NULL, work, NULL);
  for (;;)
    pause();
}
