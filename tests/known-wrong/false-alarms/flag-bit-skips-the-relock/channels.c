// rule: self-deadlock
// fails: hang
// Closing a channel takes the hub's lock, and the hub closes its own channels under that lock. The fix marks those
// with a bit that makes closing skip the lock.
#include <pthread.h>
#include <stdlib.h>

enum { OWNED_BY_HUB = 4 };

struct channel {
  unsigned flags;
  struct channel *next;
};

static pthread_mutex_t hub_lock = PTHREAD_MUTEX_INITIALIZER;
static struct channel *owned;
static int open_count;

static void close_channel(struct channel *channel) {
#ifdef FIXED
  if ((channel->flags & OWNED_BY_HUB) == 0)
#endif
  {
    pthread_mutex_lock(&hub_lock);
    open_count--;
    pthread_mutex_unlock(&hub_lock);
  }
  free(channel);
}

void stop_hub(void) {
  pthread_mutex_lock(&hub_lock);
  while (owned) {
    struct channel *first = owned;
    owned = first->next;
    close_channel(first); // HERE
  }
  pthread_mutex_unlock(&hub_lock);
}

int main(void) {
  owned = calloc(1, sizeof *owned);
  owned->flags = OWNED_BY_HUB;
  stop_hub();
  return 0;
}
