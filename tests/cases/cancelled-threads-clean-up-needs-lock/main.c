// rule: join-deadlock
// fails: hang
// A cancelled thread runs its clean-up handler, which needs the joiner's lock. The fix wakes it instead, and the handler is
// popped without running.
#include <pthread.h>
#include <semaphore.h>

static pthread_mutex_t clients_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t wake;
static int clients = 1;

static void leave(void *unused) {
  pthread_mutex_lock(&clients_lock); // HERE
  clients--;
  pthread_mutex_unlock(&clients_lock);
}

static void *serve(void *unused) {
  pthread_cleanup_push(leave, NULL);
  sem_wait(&wake);
  pthread_cleanup_pop(0);
  return NULL;
}

int main(void) {
  pthread_t server;
  sem_init(&wake, 0, 0);
  pthread_create(&server, NULL, serve, NULL);
  pthread_mutex_lock(&clients_lock);
#ifdef FIXED
  sem_post(&wake);
#else
  pthread_cancel(server);
#endif
  pthread_join(server, NULL); // HERE
  return pthread_mutex_unlock(&clients_lock);
}
