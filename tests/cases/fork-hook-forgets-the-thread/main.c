// rule: fork-exit
// fails: hang
// A fork hook resets a counter, but the child's exit handler still waits for the parent's ticker. The fix has the hook
// clear the flag that the handler tests.
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_t ticker;
static sem_t stop, stopped;
static int is_running, forks;

static void *tick(void *unused) {
  sem_wait(&stop);
  sem_post(&stopped);
  return unused;
}

static void stop_ticker(void) {
  if (!is_running) return;
  sem_post(&stop);
  sem_wait(&stopped);
  pthread_join(ticker, NULL);
}

static void in_child(void) {
  forks++;
#ifdef FIXED
  is_running = 0;
#endif
}

static void run_job(void) {
  if (fork() == 0) exit(0); // HERE
  wait(NULL);
}

int main(void) {
  sem_init(&stop, 0, 0);
  sem_init(&stopped, 0, 0);
  is_running = pthread_create(&ticker, NULL, tick, NULL) == 0;
  pthread_atfork(NULL, NULL, in_child);
  atexit(stop_ticker);
  run_job();
}
