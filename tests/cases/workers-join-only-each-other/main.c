// rule: join-deadlock
// fails: never
// A failed join is fatal here, and no thread comes to its own: one joins those before its place, one compares its number
// from a system call, and one stops the current service unless that is itself.
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static void join(pthread_t thread) {
  if (pthread_join(thread, NULL) != 0)
    abort();
}

static pthread_t row[2];

static void *run_in_row(void *place) {
  for (int i = 0; i < *(int *)place; i++)
    if (pthread_join(row[i], NULL) != 0)
      abort();
  return NULL;
}

struct service {
  pthread_t thread;
  long number;
};

static struct service *current;
static sem_t go, done;

static void *run_numbered(void *argument) {
  struct service *service = argument;
  service->number = syscall(SYS_gettid);
  sem_wait(&go);
  if (service->number != syscall(SYS_gettid))
    join(service->thread);
  sem_post(&done);
  return NULL;
}

static void *run_alone(void *argument) {
  sem_wait(&go);
  if (current != argument)
    join(current->thread);
  sem_post(&done);
  return NULL;
}

int main(void) {
  static int places[] = {0, 1};
  for (int i = 0; i < 2; i++)
    pthread_create(&row[i], NULL, run_in_row, &places[i]);
  join(row[1]);
  struct service numbered, alone;
  sem_init(&go, 0, 0);
  sem_init(&done, 0, 0);
  current = &alone;
  pthread_create(&numbered.thread, NULL, run_numbered, &numbered);
  pthread_create(&alone.thread, NULL, run_alone, &alone);
  for (int i = 0; i < 2; i++)
    sem_post(&go);
  for (int i = 0; i < 2; i++)
    sem_wait(&done);
  join(numbered.thread);
  join(alone.thread);
}
