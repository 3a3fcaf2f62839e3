// rule: teardown-order
// fails: crash
// A pool's destructor closes it verbosely, which uses a log that is gone by then. The fix passes the level that does
// not log.
#include <cstdlib>

enum Level { Quiet, Verbose };

struct Log {
  ~Log() {
    delete lines;
    lines = nullptr;
  }
  int *volatile lines = new int(0);
};

static Log &theLog() {
  static Log log;
  return log;
}

static void closePool(Level level) {
  if (level >= Verbose) ++*theLog().lines;
}

static struct Pool {
#ifdef FIXED
  ~Pool() { closePool(Quiet); }
#else
  ~Pool() { closePool(Verbose); } // HERE
#endif
} pool;

int main() { closePool(Verbose); }
