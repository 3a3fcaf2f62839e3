// rule: join-deadlock
// fails: hang
// A function in another file has a thread_local whose destructor takes the registry's lock. The worker says that it is done
// before that runs. The fix's worker never calls the function, though the main thread does.
#include <atomic>
#include <mutex>
#include <thread>

extern std::mutex registry_mutex;
void count_hit();

static std::atomic<bool> is_done;

static void work() {
#ifndef FIXED
  count_hit();
#endif
  is_done = true;
}

int main() {
  count_hit();
  std::lock_guard<std::mutex> hold(registry_mutex);
  std::thread worker(work);
  while (!is_done)
    std::this_thread::yield();
  worker.join(); // HERE
}
