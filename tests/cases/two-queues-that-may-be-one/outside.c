#include <pthread.h>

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

void close_channel(struct channel *channel);

int main(void) {
  struct queue in = {PTHREAD_MUTEX_INITIALIZER, {1}}, out = {PTHREAD_MUTEX_INITIALIZER, {2}};
  struct channel channel = {&in.handle, &out.handle, 1};
  close_channel(&channel);
  close_channel(&channel);
}
