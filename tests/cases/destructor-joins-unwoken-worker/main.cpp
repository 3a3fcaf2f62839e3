// rule: exit-wait
// fails: hang
// A static pool's destructor sets the stop flag and joins, but wakes nobody. The fix notifies.
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

class Pool {
public:
  static Pool &instance() {
    static Pool pool;
    return pool;
  }

  ~Pool() {
    {
      std::lock_guard<std::mutex> guard(mutex_);
      stop_ = true;
    }
#ifdef FIXED
    work_.notify_all();
#endif
    for (std::thread &worker : workers_)
      worker.join(); // HERE
  }

  void grow() { workers_.emplace_back([this] { run(); }); }

  bool is_idle() {
    std::lock_guard<std::mutex> guard(mutex_);
    return idle_;
  }

private:
  void run() {
    std::unique_lock<std::mutex> guard(mutex_);
    idle_ = true;
    work_.wait(guard, [this] { return stop_; }); // HERE
  }

  std::mutex mutex_;
  std::condition_variable work_;
  std::vector<std::thread> workers_;
  bool stop_ = false, idle_ = false;
};

int main() {
  Pool::instance().grow();
  while (!Pool::instance().is_idle())
    std::this_thread::yield();
}
