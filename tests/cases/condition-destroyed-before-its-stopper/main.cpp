// rule: exit-wait
// fails: hang
// The static that stops the thread is defined above the condition variable, so it is destroyed too late. The fix swaps
// the two.
#include <condition_variable>
#include <mutex>
#include <thread>

struct Service {
  ~Service();
  std::thread thread;
};

static std::mutex lock;
static bool quit, started;
#ifdef FIXED
static std::condition_variable changed;
static Service service;
#else
static Service service;
static std::condition_variable changed; // HERE
#endif

Service::~Service() {
  {
    std::lock_guard<std::mutex> guard(lock);
    quit = true;
  }
  changed.notify_all();
  thread.join();
}

int main() {
  service.thread = std::thread([] {
    std::unique_lock<std::mutex> guard(lock);
    started = true;
    changed.wait(guard, [] { return quit; }); // HERE
  });
  for (;; std::this_thread::yield()) {
    std::lock_guard<std::mutex> guard(lock);
    if (started)
      return 0;
  }
}
