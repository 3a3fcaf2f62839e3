// rule: exit-wait
// fails: hang
// The writer exits in the middle of a record, and the handler sleeps until no record is unwritten. The fix gives up after a
// few tries.
#include <stdatomic.h>
#include <stdlib.h>
#include <threads.h>
#include <unistd.h>

static atomic_int unwritten;

static void store(const char *path) {
  if (!path)
    exit(0); // HERE
}

static int write_records(void *unused) {
  while (atomic_load(&unwritten) > 0) {
    store(getenv("RECORD_FILE"));
    atomic_fetch_sub(&unwritten, 1);
  }
  return 0;
}

static void flush(void) {
#ifdef FIXED
  for (int tries = 0; tries < 5 && atomic_load(&unwritten) > 0; tries++)
    usleep(1000);
#else
  while (atomic_load(&unwritten) > 0)
    usleep(1000); // HERE
#endif
}

int main(void) {
  thrd_t writer;
  atexit(flush);
  atomic_store(&unwritten, 1);
  thrd_create(&writer, write_records, NULL);
  for (;;)
    pause();
}
