// rule: teardown-order
// fails: crash
// The static above the constructor function makes the first use of the journal too late. The fix gives it a
// priority.
#include <cstdlib>

struct Journal {
  volatile bool open = true;
  ~Journal() { open = false; }
  void write() {
    if (!open)
      std::abort();
  }
};

static Journal &journal() {
  static Journal only;
  return only;
}

struct Opener {
  Opener() { journal(); }
};
#ifdef FIXED
__attribute__((init_priority(200)))
#endif
static Opener opener;

static void farewell() { journal().write(); } // HERE

__attribute__((constructor)) static void start() { std::atexit(farewell); }

int main() {}
