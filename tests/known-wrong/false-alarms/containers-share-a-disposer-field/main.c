// rule: self-deadlock
// fails: hang
// Lists and queues embed the same struct of hooks. The disposer that locks the registry is set on a list, and a queue
// is emptied under that lock. The bug sets it on the queue.
#include <pthread.h>
#include <stdlib.h>

struct hooks {
  void (*dispose)(void *);
};

struct list {
  struct hooks hooks;
  void *item;
};

struct queue {
  void *item;
  struct hooks hooks;
};

static pthread_mutex_t registry = PTHREAD_MUTEX_INITIALIZER;
static int workers;

struct hooks *list_hooks(struct list *list) { return &list->hooks; }
struct hooks *queue_hooks(struct queue *queue) { return &queue->hooks; }

static void retire_worker(void *worker) {
  pthread_mutex_lock(&registry);
  workers--;
  pthread_mutex_unlock(&registry);
}

struct list *crew;
struct queue *jobs;

void start(void) {
  crew = calloc(1, sizeof *crew);
  jobs = calloc(1, sizeof *jobs);
#ifdef FIXED
  list_hooks(crew)->dispose = retire_worker;
#else
  queue_hooks(jobs)->dispose = retire_worker;
#endif
}

static void queue_clear(struct queue *queue) {
  if (queue->hooks.dispose)
    queue->hooks.dispose(queue->item);
}

void cancel_jobs(void) {
  pthread_mutex_lock(&registry);
  queue_clear(jobs); // HERE
  pthread_mutex_unlock(&registry);
}
