// rule: join-deadlock
// fails: hang
// A sender is joined under a batch's lock, and locks the batch that it was given. In the fix it gets a batch of its
// own, of the same type, from an allocator whose source is not seen.
#include "batch.h"
#include <unistd.h>

static void *send(void *given) {
#ifdef FIXED
  struct batch *batch = allocate(sizeof *batch);
#else
  struct batch *batch = given;
#endif
  usleep(200000);
  pthread_mutex_lock(&batch->mutex);
  batch->sent++;
  pthread_mutex_unlock(&batch->mutex);
  return NULL;
}

void retry(struct batch *batch) {
  pthread_t sender;
  pthread_mutex_lock(&batch->mutex);
  pthread_create(&sender, NULL, send, batch);
  pthread_join(sender, NULL); // HERE
  pthread_mutex_unlock(&batch->mutex);
}

int main(void) { retry(allocate(sizeof(struct batch))); }
