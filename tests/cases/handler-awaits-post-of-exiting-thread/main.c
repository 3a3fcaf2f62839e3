// rule: exit-wait
// fails: hang
// The handler waits for the semaphore that a thread posts as it ends, and that thread can exit instead. The fix posts before
// the exit.
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

static sem_t ended;

static void give_up(void) {
#ifdef FIXED
  sem_post(&ended);
#endif
  exit(0); // HERE
}

static void *render(void *unused) {
  if (!getenv("RENDER_TARGET"))
    give_up();
  sem_post(&ended);
  return NULL;
}

static void await_renderer(void) { sem_wait(&ended); } // HERE

int main(void) {
  pthread_t renderer;
  sem_init(&ended, 0, 0);
  atexit(await_renderer);
  pthread_create(&renderer, NULL, render, NULL);
  for (;;)
    pause();
}
