// rule: join-deadlock
// fails: hang
// A pool joins its workers under the lock that they take. The fix's pool is built with no workers.
#include <mutex>
#include <thread>
#include <vector>

class Pool {
public:
  void run(int workers) {
    std::lock_guard<std::mutex> guard(mutex_); // HERE
    for (int i = 0; i < workers; i++)
      threads_.emplace_back([this] { work(); });
    for (std::thread &thread : threads_)
      thread.join(); // HERE
  }

private:
  void work() { std::lock_guard<std::mutex> guard(mutex_); }
  std::mutex mutex_;
  std::vector<std::thread> threads_;
};

int main() {
  Pool pool;
#ifdef FIXED
  pool.run(0);
#else
  pool.run(1);
#endif
}
