// rule: unload-dangling
// fails: crash
// A static starts a detached thread. The fix keeps the thread, and joins it in the static's destructor.
#include <atomic>
#include <thread>
#include <unistd.h>

namespace {
class Poller {
public:
  Poller() : thread_([this] { poll(); }) { // HERE
#ifndef FIXED
    thread_.detach();
#endif
  }
  ~Poller() {
    is_stopping_ = true;
#ifdef FIXED
    thread_.join();
#endif
  }

private:
  void poll() {
    while (!is_stopping_)
      usleep(60000);
  }
  std::atomic<bool> is_stopping_{false};
  std::thread thread_;
} poller;
} // namespace

extern "C" void plugin_run() { usleep(10000); }
