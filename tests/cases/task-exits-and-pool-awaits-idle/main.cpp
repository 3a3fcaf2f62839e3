// rule: exit-wait
// fails: hang
// A task calls exit, and the static pool's destructor waits until no task is busy. The fix skips the wait on the pool's own
// thread.
#include <condition_variable>
#include <cstdlib>
#include <functional>
#include <mutex>
#include <thread>
#include <unistd.h>

static thread_local bool is_worker;

class Pool {
public:
  ~Pool() {
#ifdef FIXED
    if (is_worker)
      return;
#endif
    std::unique_lock<std::mutex> guard(mutex_);
    idle_.wait(guard, [this] { return busy_ == 0; }); // HERE
  }

  void run(std::function<void()> task) {
    std::lock_guard<std::mutex> guard(mutex_);
    ++busy_;
    task_ = task;
    std::thread(&Pool::work, this).detach();
  }

private:
  void work() {
    is_worker = true;
    { std::lock_guard<std::mutex> after_the_start(mutex_); }
    task_();
    std::lock_guard<std::mutex> guard(mutex_);
    --busy_;
    idle_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable idle_;
  std::function<void()> task_;
  int busy_ = 0;
};

static Pool pool;

int main() {
  pool.run([] {
    if (!std::getenv("TASK_INPUT"))
      std::exit(0); // HERE
  });
  for (;;)
    pause();
}
