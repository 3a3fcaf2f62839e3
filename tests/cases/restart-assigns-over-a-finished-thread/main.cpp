// rule: joinable-thread
// fails: crash
// The thread clears `busy_` when it is done, so the next scan assigns over a thread that nobody joined. The fix joins it.
#include <atomic>
#include <thread>

class Scanner {
public:
  void scan() {
    if (busy())
      return;
#ifdef FIXED
    if (thread_.joinable())
      thread_.join();
#endif
    busy_ = true;
    thread_ = std::thread([this] { busy_ = false; }); // HERE
  }
  bool busy() const { return busy_; }
  ~Scanner() {
    if (thread_.joinable())
      thread_.join();
  }

private:
  std::atomic<bool> busy_{false};
  std::thread thread_;
};

int main() {
  Scanner scanner;
  for (int i = 0; i < 2; i++) {
    scanner.scan();
    while (scanner.busy())
      std::this_thread::yield();
  }
}
