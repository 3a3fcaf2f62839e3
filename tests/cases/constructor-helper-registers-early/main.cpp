// rule: teardown-order
// fails: crash
// A constructor function registers a handler by way of a helper, before the static is built. The fix builds the
// static first, by its priority.
#include <cstdlib>

struct Journal {
  volatile bool open = true;
  ~Journal() { open = false; }
  void write() {
    if (!open)
      std::abort();
  }
};
#ifdef FIXED
__attribute__((init_priority(200)))
#endif
static Journal journal;

static void farewell() { journal.write(); } // HERE
static void install_hooks() { std::atexit(farewell); }

__attribute__((constructor(300))) static void start() { install_hooks(); }

int main() {}
