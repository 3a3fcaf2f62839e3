// rule: self-deadlock
// fails: hang
// The first caller moves a word from NEW to BUSY, builds the table, and stores READY through a wrapper round an
// exchange. That store ends the hold. The bug adds an entry before it, and so waits for itself.
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>

enum { NEW, BUSY, READY };

struct cell {
  int number;
};

static struct cell phase;
static void **table;
struct cell *last_size;

int cell_read(struct cell *cell) { return __atomic_load_n(&cell->number, __ATOMIC_SEQ_CST); }
int cell_write(struct cell *cell, int number) { return __sync_lock_test_and_set(&cell->number, number); }
bool cell_replace(struct cell *cell, int from, int to) { return __sync_bool_compare_and_swap(&cell->number, from, to); }

bool begin_setup(struct cell *cell) {
  while (cell_read(cell) != READY) {
    if (cell_replace(cell, NEW, BUSY))
      return true;
    sched_yield();
  }
  return false;
}

void end_setup(struct cell *cell, bool has_worked) {
  if (has_worked)
    cell_write(cell, READY);
  else
    cell_write(cell, NEW);
}

static void *allocate_and_note(int count) {
  if (last_size)
    cell_write(last_size, count);
  return calloc(count, sizeof(void *));
}

static void *allocate_plain(int count) { return calloc(count, sizeof(void *)); }

void *(*allocate)(int) = allocate_plain;

void note_sizes_in(struct cell *cell) {
  last_size = cell;
  allocate = allocate_and_note;
}

void mark(int slot) {
  if (begin_setup(&phase)) {
    table = allocate(8);
    bool has_worked = table != NULL;
#ifndef FIXED
    mark(0); // HERE
#endif
    end_setup(&phase, has_worked);
    if (!has_worked)
      return;
  }
  table[slot] = allocate(1);
}

void mark_ends(void) {
  mark(1);
  mark(7);
}

int main(void) {
  mark_ends();
  return 0;
}
