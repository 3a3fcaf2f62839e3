// rule: self-deadlock
// fails: hang
// A shared heap's spin lock is behind a global pointer, and a helper clears it with a plain store. The allocator in
// between can set that pointer, but only before there is a lock. The bug allocates while it holds the lock itself.
#include <sched.h>
#include <stdlib.h>

int heap_is_shared;
volatile int *heap_latch;
static int heap_is_ready;

static void latch(volatile int *word) {
  while (__sync_lock_test_and_set(word, 1))
    sched_yield();
}

static void unlatch(volatile int *word) {
  __sync_synchronize();
  *word = 0;
}

static void *carve_plain(size_t size) {
  while (!heap_is_ready) {
    heap_latch = calloc(1, sizeof *heap_latch);
    heap_is_ready = heap_latch != NULL;
  }
  return malloc(size);
}

static void *carve_zeroed(size_t size) { return calloc(1, size); }

void *(*carve)(size_t) = carve_plain;

void zero_new_blocks(void) { carve = carve_zeroed; }

void *heap_get(size_t size) {
  if (heap_is_shared)
    latch(heap_latch);
  void *block = carve(size);
  if (heap_is_shared)
    unlatch(heap_latch);
  return block;
}

void heap_put(void *block) {
  latch(heap_latch);
  free(block);
  unlatch(heap_latch);
}

void *header, *key, *value;

void make_pair(void) {
  header = carve(8);
#ifdef FIXED
  key = heap_get(8);
  value = heap_get(8);
#else
  latch(heap_latch);
  key = heap_get(8); // HERE
  unlatch(heap_latch);
#endif
}

int main(int argc, char **argv) {
  heap_is_shared = argc;
  make_pair();
  return 0;
}
