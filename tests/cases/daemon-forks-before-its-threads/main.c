// rule: fork-exit
// fails: hang
// A service goes into the background, and the child can give up with exit. That is safe only before the sampler starts.
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_mutex_t stats_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t sampling, detached;
static pthread_t thread;

static void flush_stats(void) {
  pthread_mutex_lock(&stats_lock);
  pthread_mutex_unlock(&stats_lock);
}

static void *sampler(void *unused) {
  pthread_mutex_lock(&stats_lock);
  sem_post(&sampling);
  sem_wait(&detached);
  pthread_mutex_unlock(&stats_lock);
  return NULL;
}

static void start_sampler(void) {
  pthread_create(&thread, NULL, sampler, NULL);
  sem_wait(&sampling);
}

static void go_to_background(void) {
  pid_t child = fork();
  if (child == 0) {
    if (chdir("./missing-folder") != 0)
      exit(1); // HERE
    _exit(0);
  }
  waitpid(child, NULL, 0);
}

int main(void) {
  sem_init(&sampling, 0, 0);
  sem_init(&detached, 0, 0);
  atexit(flush_stats);
#ifdef FIXED
  go_to_background();
  start_sampler();
#else
  start_sampler();
  go_to_background();
#endif
  sem_post(&detached);
  pthread_join(thread, NULL);
}
