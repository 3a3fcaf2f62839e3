// rule: thread-at-exit
// fails: crash
// The exit handler joins only while `ready` is set, and a thread that fails to set itself up clears that. The fix asks the
// thread whether it is joinable.
#include <atomic>
#include <cstdlib>
#include <thread>
#include <unistd.h>

static std::thread monitor; // HERE
static std::atomic<bool> ready;

static void watch() {
  if (access("/no/such/device", R_OK) != 0)
    ready = false;
}

static void finish() {
#ifdef FIXED
  if (monitor.joinable())
#else
  if (ready)
#endif
    monitor.join();
}

void start_monitor() {
  ready = true;
  monitor = std::thread(watch);
  std::atexit(finish);
}

int main() {
  start_monitor();
  while (ready)
    std::this_thread::yield();
}
