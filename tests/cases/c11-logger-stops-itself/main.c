// rule: join-deadlock
// fails: status
// On a write error the logging thread calls the stop function, whose thrd_join fails fatally. The fix passes a flag.
#include <semaphore.h>
#include <stdbool.h>
#include <stdlib.h>
#include <threads.h>
#include <unistd.h>

static thrd_t logger;
static sem_t go, done;

static void logger_stop(bool wait) {
  if (wait && thrd_join(logger, NULL) != thrd_success) // HERE
    _Exit(3);
}

static int write_log(void *unused) {
  sem_wait(&go);
  if (write(-1, "x", 1) < 0)
#ifdef FIXED
    logger_stop(false);
#else
    logger_stop(true); // HERE
#endif
  return sem_post(&done);
}

int main(void) {
  sem_init(&go, 0, 0);
  sem_init(&done, 0, 0);
  thrd_create(&logger, write_log, NULL);
  sem_post(&go);
  sem_wait(&done);
  logger_stop(true);
}
