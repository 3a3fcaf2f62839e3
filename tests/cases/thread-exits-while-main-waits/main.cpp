// rule: exit-wait
// fails: hang
// main sleeps on a static condition variable until a task is done, and the task gives up by calling exit. The fix tells
// main, which then returns.
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <thread>

static std::mutex lock;
static std::condition_variable finished; // HERE
static bool done;

static void task() {
  { std::lock_guard<std::mutex> after_main_sleeps(lock); }
#ifndef FIXED
  if (!std::getenv("TASK_INPUT"))
    std::exit(0);
#endif
  std::lock_guard<std::mutex> guard(lock);
  done = true;
  finished.notify_one();
}

int main() {
  std::unique_lock<std::mutex> guard(lock);
  std::thread thread(task);
  finished.wait(guard, [] { return done; }); // HERE
  guard.unlock();
  thread.join();
}
