// rule: joinable-thread
// fails: crash
// cancel() sets the flag without joining, and the destructor takes the flag to mean that it has. The fix always joins.
#include <atomic>
#include <thread>
#include <vector>

class Pool {
public:
  Pool() {
    for (int i = 0; i < 2; i++)
      workers_.push_back(std::thread([this] {
        while (!stopped_)
          std::this_thread::yield();
      }));
  }
  ~Pool() { shut_down(); }
  void cancel() { stopped_ = true; } // HERE

private:
  void shut_down() {
#ifdef FIXED
    stopped_ = true;
#else
    if (stopped_.exchange(true)) // HERE
      return;
#endif
    for (auto &worker : workers_)
      worker.join();
  }
  std::atomic<bool> stopped_{false};
  std::vector<std::thread> workers_;
};

int main() {
  Pool pool;
  pool.cancel();
}
