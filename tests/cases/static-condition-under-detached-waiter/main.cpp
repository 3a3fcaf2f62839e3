// rule: exit-wait
// fails: hang
// A detached logger sleeps on a static std::condition_variable, whose destructor waits for it at exit. The fix never
// destroys the condition variable.
#include <condition_variable>
#include <mutex>
#include <thread>

static std::mutex lock;
static int lines;
static bool asleep;
#ifdef FIXED
static std::condition_variable &more = *new std::condition_variable;
#else
static std::condition_variable more; // HERE
#endif

static void write_lines() {
  std::unique_lock<std::mutex> guard(lock);
  for (;;) {
    asleep = true;
    more.wait(guard, [] { return lines > 0; }); // HERE
    lines = 0;
  }
}

int main() {
  std::thread(write_lines).detach();
  for (;; std::this_thread::yield()) {
    std::lock_guard<std::mutex> guard(lock);
    if (asleep)
      return 0;
  }
}
