// rule: exit-wait
// fails: hang
// A thread keeps the device locked while it waits on a condition with another mutex. The handler needs the device's lock.
// The fix gives that up for the wait.
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

static pthread_mutex_t device = PTHREAD_MUTEX_INITIALIZER, events = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t arrived = PTHREAD_COND_INITIALIZER;
static int event_count, is_open = 1;
static sem_t listening;

static void await_event(void) {
  pthread_mutex_lock(&events);
  sem_post(&listening);
  while (!event_count)
    pthread_cond_wait(&arrived, &events); // HERE
  event_count--;
  pthread_mutex_unlock(&events);
}

static void *listen_to_device(void *unused) {
  pthread_mutex_lock(&device);
  while (is_open) {
#ifdef FIXED
    pthread_mutex_unlock(&device);
    await_event();
    pthread_mutex_lock(&device);
#else
    await_event();
#endif
  }
  pthread_mutex_unlock(&device);
  return NULL;
}

static void close_device(void) {
  pthread_mutex_lock(&device); // HERE
  is_open = 0;
  pthread_mutex_unlock(&device);
}

int main(void) {
  pthread_t listener;
  sem_init(&listening, 0, 0);
  atexit(close_device);
  pthread_create(&listener, NULL, listen_to_device, NULL);
  sem_wait(&listening);
}
