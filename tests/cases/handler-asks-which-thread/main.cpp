// rule: join-deadlock
// fails: crash
// A worker exits, and the static that owns it joins it on that same thread. The fix detaches in that one case.
#include <chrono>
#include <cstdlib>
#include <thread>

static void work() {
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  std::exit(0); // HERE
}

static struct Service {
  ~Service() {
#ifdef FIXED
    if (worker.get_id() == std::this_thread::get_id()) {
      worker.detach();
      return;
    }
#endif
    worker.join();
  }
  std::thread worker;
} service;

int main() {
  service.worker = std::thread(work);
  std::this_thread::sleep_for(std::chrono::seconds(10));
}
