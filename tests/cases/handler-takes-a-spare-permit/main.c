// rule: exit-wait
// fails: never
// A thread exits with one of two permits, and the handler waits for a permit, of which one is left.
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t given = PTHREAD_COND_INITIALIZER;
static int permits = 2;

static void take(void) {
  pthread_mutex_lock(&lock);
  while (permits == 0)
    pthread_cond_wait(&given, &lock);
  permits--;
  pthread_mutex_unlock(&lock);
}

static void give(void) {
  pthread_mutex_lock(&lock);
  permits++;
  pthread_cond_signal(&given);
  pthread_mutex_unlock(&lock);
}

static void *work(void *unused) {
  take();
  if (!getenv("WORK_INPUT"))
    exit(0);
  give();
  return NULL;
}

static void flush(void) {
  take();
  give();
}

int main(void) {
  pthread_t worker;
  atexit(flush);
  pthread_create(&worker, NULL, work, NULL);
  for (;;)
    pause();
}
