// rule: join-deadlock
// fails: hang
// The reaper joins, under its lock, a worker whose state has the "over" bit. The worker sets that bit before its last use
// of the lock, and in the fix after it.
#include <pthread.h>
#include <semaphore.h>

enum { ACTIVE = 1, OVER = 8 };

static pthread_mutex_t report_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_t worker;
static volatile unsigned state = ACTIVE;
static sem_t marked, held;
static int reports;

static void report(void) {
  pthread_mutex_lock(&report_lock);
  reports++;
  pthread_mutex_unlock(&report_lock);
}

static void *work(void *unused) {
#ifdef FIXED
  report();
#endif
  state |= OVER;
  sem_post(&marked);
  sem_wait(&held);
#ifndef FIXED
  report();
#endif
  return NULL;
}

int main(void) {
  sem_init(&marked, 0, 0);
  sem_init(&held, 0, 0);
  pthread_create(&worker, NULL, work, NULL);
  sem_wait(&marked);
  pthread_mutex_lock(&report_lock);
  sem_post(&held);
  if (state & OVER)
    pthread_join(worker, NULL); // HERE
  return pthread_mutex_unlock(&report_lock);
}
