// rule: join-deadlock
// fails: hang
// A daemon locks its state if it is the primary, and unlocks it if it is in control, which a primary always is. It
// joins its saver between the two. The fix joins afterwards.
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t state_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_t saver;
int is_primary, is_in_control;

static void *save(void *unused) {
  usleep(300000);
  pthread_mutex_lock(&state_lock);
  pthread_mutex_unlock(&state_lock);
  return unused;
}

static void serve(void) {
  if (is_primary) pthread_mutex_lock(&state_lock);
#ifndef FIXED
  pthread_join(saver, NULL); // HERE
#endif
  if (is_in_control) pthread_mutex_unlock(&state_lock);
#ifdef FIXED
  pthread_join(saver, NULL);
#endif
  _exit(0);
}

int main(int argc, char **argv) {
  is_primary = argc == 1;
  is_in_control = !argv[1];
  pthread_create(&saver, NULL, save, NULL);
  serve();
}
