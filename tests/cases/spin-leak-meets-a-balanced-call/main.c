// rule: lock-leak
// fails: hang
// A function returns early with its spin lock held. The next call takes and clears the same word, which is no
// release of the first hold.
#include <stdio.h>

static int word;
static int count;

static void take(void) {
  while (__sync_lock_test_and_set(&word, 1)) {
  }
}

static void give(void) { __sync_lock_release(&word); }

void count_file(const char *path) {
  take();
  FILE *file = fopen(path, "r");
  if (!file) {
#ifdef FIXED
    give();
#endif
    return; // HERE
  }
  fclose(file);
  count++;
  give();
}

int main(void) {
  count_file("/no/such/file");
  count_file("/dev/null");
  return count != 1;
}
