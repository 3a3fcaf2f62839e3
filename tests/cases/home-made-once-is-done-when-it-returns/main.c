// rule: self-deadlock
// fails: hang
// A once is built from an atomic with three states, and storing "done" ends its hold. The bug is that the set-up asks
// for its own result.
#include <stdatomic.h>

enum { FRESH, BUSY, DONE };
static atomic_int state;
static int cores;
static int core_count(void);

static int count_cores(void) {
#ifdef FIXED
  return 2;
#else
  return core_count() + 1;
#endif
}

static int core_count(void) {
  while (atomic_load(&state) != DONE) {
    int expected = FRESH;
    if (atomic_compare_exchange_strong(&state, &expected, BUSY)) {
      cores = count_cores(); // HERE
      if (cores) atomic_store(&state, DONE);
      else atomic_store(&state, FRESH);
      break;
    }
  }
  return cores;
}

int main(void) { return core_count() - core_count(); }
