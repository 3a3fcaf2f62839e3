// rule: exit-wait
// fails: hang
// A library's main loop starts a thread and stops it at the end, but can exit in between, with the thread asleep on a global
// semaphore class. The fix leaves the loop instead.
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <thread>

class Tokens {
public:
  void take() {
    std::unique_lock<std::mutex> guard(mutex_);
    has_taker_ = true;
    while (!count_)
      given_.wait(guard); // HERE
    count_--;
  }

  void give() {
    std::lock_guard<std::mutex> guard(mutex_);
    count_++;
    given_.notify_one();
  }

  bool has_taker() {
    std::lock_guard<std::mutex> guard(mutex_);
    return has_taker_;
  }

private:
  std::mutex mutex_;
  std::condition_variable given_; // HERE
  int count_ = 0;
  bool has_taker_ = false;
};

static Tokens frames;
static bool running = true;

static void present() {
  do
    frames.take();
  while (running);
}

void run_loop() {
  std::thread presenter(present);
  for (;; std::this_thread::yield()) {
    if (!frames.has_taker() || std::getenv("LOOP_DISPLAY"))
      continue;
#ifdef FIXED
    break;
#else
    std::exit(0);
#endif
  }
  running = false;
  frames.give();
  presenter.join();
}
