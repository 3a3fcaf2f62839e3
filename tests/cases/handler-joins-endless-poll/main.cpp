// rule: exit-wait
// fails: hang
// A static watcher joins a thread that polls with no time limit, through a wrapper. The fix polls with one.
#include <atomic>
#include <poll.h>
#include <thread>
#include <unistd.h>

static bool is_readable(int descriptor, int milliseconds) {
  pollfd wanted = {descriptor, POLLIN, 0};
  return poll(&wanted, 1, milliseconds) > 0; // HERE
}

struct Watcher {
  Watcher() {
    if (pipe(ends) == 0)
      thread = std::thread(&Watcher::watch, this);
  }

  ~Watcher() {
    quit = true;
    if (thread.joinable())
      thread.join(); // HERE
  }

  void watch() {
    do {
#ifdef FIXED
      events += is_readable(ends[0], 10);
#else
      events += is_readable(ends[0], -1);
#endif
    } while (!quit);
  }

  int ends[2], events = 0;
  std::atomic<bool> quit{false};
  std::thread thread;
};

static Watcher watcher;

int main() {}
