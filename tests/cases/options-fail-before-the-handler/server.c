// rule: exit-deadlock
// fails: hang
// A bad option exits under the server's lock. Starting the server registers a handler that takes that lock, so the
// exit is harmless in the fix, which reads the options first.
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t server_lock = PTHREAD_MUTEX_INITIALIZER;

static void stop_server(void) {
  pthread_mutex_lock(&server_lock);
  pthread_mutex_unlock(&server_lock);
}

static void start_server(void) { atexit(stop_server); }

static void set_options(int count) {
  pthread_mutex_lock(&server_lock);
  if (count < 2)
    exit(0); // HERE
  pthread_mutex_unlock(&server_lock);
}

int main(int count, char **words) {
  (void)words;
#ifdef FIXED
  set_options(count);
  start_server();
#else
  start_server();
  set_options(count);
#endif
  return 0;
}
