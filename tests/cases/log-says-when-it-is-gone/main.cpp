// rule: teardown-order
// fails: crash
// A pool's destructor writes to a log that was built later, and so is gone. The fix has the log's destructor set a
// flag, which the writer tests.
#include <cstdlib>

static bool logIsGone;

struct Log {
  ~Log() {
    delete lines;
    lines = nullptr;
    logIsGone = true;
  }
  int *volatile lines = new int(0);
};

static Log &theLog() {
  static Log log;
  return log;
}

static void note() {
#ifdef FIXED
  if (logIsGone) return;
#endif
  ++*theLog().lines;
}

static struct Pool {
  ~Pool() { note(); } // HERE
} pool;

int main() { note(); }
