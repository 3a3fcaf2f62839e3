// rule: joinable-thread
// fails: never
// Each thread clears the flag that guards its join, but only in answer to a request that the join follows.
#include <atomic>
#include <thread>

class ByFlag {
public:
  void start() {
    if (running_)
      return;
    running_ = true;
    quit_ = false;
    thread_ = std::thread([this] {
      while (!quit_)
        std::this_thread::yield();
      running_ = false;
    });
  }
  ~ByFlag() {
    if (!running_)
      return;
    quit_ = true;
    thread_.join();
  }

private:
  std::atomic<bool> running_{false}, quit_{false};
  std::thread thread_;
};

class ByMessage {
public:
  explicit ByMessage(std::atomic<int> *mailbox) : mailbox_(mailbox), thread_([this] { run(); }) {}
  ~ByMessage() {
    if (done_)
      return;
    *mailbox_ = -1;
    thread_.join();
  }

private:
  void run() {
    while (*mailbox_ >= 0)
      std::this_thread::yield();
    done_ = true;
  }
  std::atomic<int> *mailbox_;
  std::atomic<bool> done_{false};
  std::thread thread_;
};

int main() {
  ByFlag first;
  first.start();
  first.start();
  std::atomic<int> mailbox{0};
  ByMessage second(&mailbox);
}
