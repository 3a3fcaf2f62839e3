// rule: teardown-order
// fails: crash
// A global's constructor registers a handler that uses the global. Its destructor is registered afterwards, and so
// runs first. The fix registers the handler from main.
#include <cstdlib>

static void flush_all();

static struct Spool {
  volatile bool open = true;
  Spool() {
#ifndef FIXED
    std::atexit(flush_all);
#endif
  }
  ~Spool() { open = false; }
} spool;

static void flush_all() {
  if (!spool.open) // HERE
    std::abort();
}

int main() {
#ifdef FIXED
  std::atexit(flush_all);
#endif
}
