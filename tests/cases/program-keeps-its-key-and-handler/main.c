// rule: unload-dangling
// fails: never
// A program is never unloaded, so its own key, handler and thread may stay.
#include <signal.h>
#include <unistd.h>
#include <pthread.h>
#include <stdlib.h>

static pthread_key_t state_key;

static void drop_state(void *state) { free(state); }

__attribute__((constructor)) static void start(void) {
  pthread_key_create(&state_key, drop_state);
}

static void on_signal(int number) {}

static void *idle(void *unused) {
  for (;;)
    pause();
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, idle, NULL);
  signal(SIGUSR1, on_signal);
  return pthread_setspecific(state_key, malloc(32));
}
