#include <pthread.h>
#include <semaphore.h>

struct timer {
  pthread_t thread;
  sem_t armed;
  void (*expired)(void *user);
  void *user;
};

struct timer *timer_new(void (*expired)(void *user), void *user);
void timer_stop(struct timer *timer);
