// rule: thread-at-exit
// fails: crash
// A detached thread keeps counting into a static table that exit destroys. The fix never destroys the table.
#include <chrono>
#include <thread>

struct Table {
  long *counts = new long[4]();
  ~Table() {
    delete[] counts;
    counts = nullptr;
  }
};

#ifdef FIXED
static Table &table = *new Table;
#else
static Table table;
#endif

static void sample() {
  for (;;) {
    ++table.counts[0]; // HERE
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

int main() {
  std::thread(sample).detach(); // HERE
  return 0;
}
