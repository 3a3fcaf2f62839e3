// rule: exit-wait
// fails: hang
// The static pool's destructor gives up when its table is locked, and so skips waking the thread before the condition variable
// is destroyed. The fix ends the process there.
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <thread>

struct Pool {
  ~Pool() {
    if (!table.try_lock()) {
#ifdef FIXED
      std::_Exit(0);
#else
      return;
#endif
    }
    std::lock_guard<std::mutex> guard(mutex);
    stop = true;
    resumed.notify_all();
    table.unlock();
  }

  void work() {
    std::unique_lock<std::mutex> guard(mutex);
    table.lock();
    asleep = true;
    resumed.wait(guard, [this] { return stop; }); // HERE
    table.unlock();
  }

  std::mutex table, mutex;
  std::condition_variable resumed; // HERE
  bool stop = false, asleep = false;
};

static Pool pool;

int main() {
  std::thread(&Pool::work, &pool).detach();
  for (;; std::this_thread::yield()) {
    std::lock_guard<std::mutex> guard(pool.mutex);
    if (pool.asleep)
      return 0;
  }
}
