// rule: exit-wait
// fails: never
// Exit destroys three conditions. One has only a timed waiter, one belongs to another queue than the one that a thread
// sleeps on, and the waiter on the third is joined by main, unless it could not be started.
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

struct queue {
  pthread_mutex_t lock;
  pthread_cond_t filled;
  int count;
};

static struct queue served, spare, timed, joined;

static void *serve(void *data) {
  struct queue *queue = data;
  pthread_mutex_lock(&queue->lock);
  while (!queue->count)
    pthread_cond_wait(&queue->filled, &queue->lock);
  pthread_mutex_unlock(&queue->lock);
  return NULL;
}

static void *glance(void *unused) {
  struct timespec now = {time(NULL), 0};
  pthread_mutex_lock(&timed.lock);
  pthread_cond_timedwait(&timed.filled, &timed.lock, &now);
  pthread_mutex_unlock(&timed.lock);
  return NULL;
}

static void *take_one(void *unused) { return serve(&joined); }

static void clean_up(void) {
  pthread_cond_destroy(&spare.filled);
  pthread_cond_destroy(&timed.filled);
  pthread_cond_destroy(&joined.filled);
}

int main(void) {
  pthread_t server, glancer, taker;
  atexit(clean_up);
  pthread_create(&server, NULL, serve, &served);
  pthread_create(&glancer, NULL, glance, NULL);
  if (pthread_create(&taker, NULL, take_one, NULL) != 0)
    return 1;
  pthread_mutex_lock(&joined.lock);
  joined.count++;
  pthread_cond_signal(&joined.filled);
  pthread_mutex_unlock(&joined.lock);
  pthread_join(taker, NULL);
  pthread_join(glancer, NULL);
  return 0;
}
