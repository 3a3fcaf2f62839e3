// rule: joinable-thread
// fails: crash
// flags: -std=c++20
// A helper returns a thread, which its caller drops on an early return. The fix uses a jthread.
#include <thread>
#include <unistd.h>

#ifdef FIXED
using Thread = std::jthread;
#else
using Thread = std::thread;
#endif

static Thread start_watcher() {
  return Thread([] {});
}

int main() {
  Thread watcher = start_watcher();
  if (chdir("/no/such/folder") != 0)
    return 0; // HERE
  watcher.join();
}
