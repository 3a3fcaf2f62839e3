// rule: lock-leak
// fails: hang
// A pair of helpers locks and unlocks two queues, or one if both are the same. They agree, so only a return that skips
// the second helper leaves a lock held.
#include <pthread.h>
#include <stddef.h>

struct handle {
  int id;
};

struct queue {
  pthread_mutex_t lock;
  struct handle handle;
};

struct channel {
  struct handle *in, *out;
  int is_busy;
};

static struct queue *queue_of(struct handle *handle) {
  return (struct queue *)((char *)handle - offsetof(struct queue, handle));
}

static void lock_queues(struct channel *channel) {
  struct queue *in = queue_of(channel->in), *out = queue_of(channel->out);
  pthread_mutex_lock(&in->lock);
  if (in != out)
    pthread_mutex_lock(&out->lock);
}

static void unlock_queues(struct channel *channel) {
  struct queue *in = queue_of(channel->in), *out = queue_of(channel->out);
  if (in != out)
    pthread_mutex_unlock(&out->lock);
  pthread_mutex_unlock(&in->lock);
}

void close_channel(struct channel *channel) {
  lock_queues(channel); // HERE
#ifndef FIXED
  if (channel->is_busy)
    return; // HERE
#endif
  channel->is_busy = 0;
  unlock_queues(channel);
}
