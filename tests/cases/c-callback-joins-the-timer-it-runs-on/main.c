#include "timer.h"

struct request {
  struct timer *timeout;
  sem_t over;
};

static void give_up(void *user) {
  struct request *request = user;
  timer_stop(request->timeout); // HERE
  sem_post(&request->over);
}

int main(void) {
  static struct request request;
  sem_init(&request.over, 0, 0);
  request.timeout = timer_new(give_up, &request);
  sem_post(&request.timeout->armed);
  return sem_wait(&request.over);
}
