// rule: self-deadlock
// fails: hang
// A writer that finds the gate busy sets a bit to keep new readers out, and tries again. That bit takes nothing.
// The bug calls a function that enters the gate while it is inside.
#include <sched.h>

enum { WANTED = 1, WRITING = 2 };

struct gate {
  int word;
};

static struct gate routes_gate;
static int routes;

static void enter_to_write(struct gate *gate) {
  for (;;) {
    int seen = __atomic_load_n(&gate->word, __ATOMIC_RELAXED);
    if (seen < WRITING &&
        __atomic_compare_exchange_n(&gate->word, &seen, WRITING, 1, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
      return;
    if (!(seen & WANTED))
      __atomic_fetch_or(&gate->word, WANTED, __ATOMIC_RELAXED);
    while (__atomic_load_n(&gate->word, __ATOMIC_RELAXED) > WANTED)
      sched_yield();
  }
}

static void leave(struct gate *gate) { __atomic_fetch_sub(&gate->word, WRITING, __ATOMIC_RELEASE); }

void add_route(void) {
  enter_to_write(&routes_gate);
  routes++;
  leave(&routes_gate);
}

void reset_routes(void) {
  enter_to_write(&routes_gate);
  routes = 0;
#ifndef FIXED
  add_route(); // HERE
#endif
  leave(&routes_gate);
}

int main(void) {
  add_route();
  reset_routes();
  return 0;
}
