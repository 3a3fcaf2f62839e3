// rule: self-deadlock
// fails: hang
// A flush takes the lock when no batch is open. The caller holds it, and has closed the batch that it opened. The fix
// flushes before it closes the batch.
#include <pthread.h>

static pthread_mutex_t batch_lock = PTHREAD_MUTEX_INITIALIZER;
unsigned open_batches;
static int flushes;

static void flush(void) {
  if (open_batches > 0)
    return;
  pthread_mutex_lock(&batch_lock); // HERE
  flushes++;
  pthread_mutex_unlock(&batch_lock);
}

void write_batch(void) {
  if (open_batches >= 8)
    return;
  pthread_mutex_lock(&batch_lock);
  open_batches++;
#ifdef FIXED
  flush();
  --open_batches;
#else
  --open_batches;
  flush(); // HERE
#endif
  pthread_mutex_unlock(&batch_lock);
}

int main(void) {
  write_batch();
  return flushes;
}
