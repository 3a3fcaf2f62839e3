// rule: lock-order
// fails: hang
// A timer locks a channel and then its connection, and a request the other way round. In the fix the request's channel
// is a new one, which no timer has.
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

struct channel {
  pthread_mutex_t lock;
};

static pthread_mutex_t connection_lock = PTHREAD_MUTEX_INITIALIZER;

static struct channel *channel_new(void) {
  struct channel *channel = malloc(sizeof *channel);
  if (!channel)
    abort();
  pthread_mutex_init(&channel->lock, NULL);
  return channel;
}

static void *heartbeat(void *data) {
  struct channel *channel = data;
  pthread_mutex_lock(&channel->lock);
  usleep(400000);
  pthread_mutex_lock(&connection_lock); // HERE
  pthread_mutex_unlock(&connection_lock);
  pthread_mutex_unlock(&channel->lock);
  return NULL;
}

static void request(struct channel *reply) {
  pthread_mutex_lock(&connection_lock);
#ifdef FIXED
  reply = channel_new();
#endif
  pthread_mutex_lock(&reply->lock); // HERE
  pthread_mutex_unlock(&reply->lock);
  pthread_mutex_unlock(&connection_lock);
}

int main(void) {
  pthread_t timer;
  struct channel *watched = channel_new();
  pthread_create(&timer, NULL, heartbeat, watched);
  usleep(200000);
  request(watched);
  pthread_join(timer, NULL);
}
