// rule: throwing-dealloc
// fails: crash
// A destructor catches everything and hands it to a helper, which rethrows to sort it by type and lacks a clause for
// this one. The fix adds the clause.
#include <cstdio>
#include <stdexcept>

struct Timeout {};

static void logCurrentException() {
  try {
    throw;
  } catch (const std::exception &error) {
    std::puts(error.what());
#ifdef FIXED
  } catch (const Timeout &) {
    std::puts("timeout");
#endif
  }
}

static void flush(int pending) {
  if (pending) throw Timeout();
}

struct Link {
  ~Link() {
    try {
      flush(pending); // HERE
    } catch (...) {
      logCurrentException();
    }
  }
  int pending;
};

int main(int argc, char **) { Link link{argc}; }
