// rule: exit-wait
// fails: hang
// A signal handler calls exit while a worker sleeps on a static condition variable, which main would have woken. The fix only
// notes the signal.
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <thread>

static std::mutex lock;
static std::condition_variable changed; // HERE
static bool started, quit;
static volatile std::sig_atomic_t signalled;

static void on_signal(int) {
  signalled = 1;
#ifndef FIXED
  std::exit(0);
#endif
}

static bool has_started() {
  std::lock_guard<std::mutex> guard(lock);
  return started;
}

int main() {
  std::signal(SIGTERM, on_signal);
  std::thread worker([] {
    std::unique_lock<std::mutex> guard(lock);
    started = true;
    changed.wait(guard, [] { return quit; }); // HERE
  });
  while (!has_started())
    std::this_thread::yield();
  std::raise(SIGTERM);
  {
    std::lock_guard<std::mutex> guard(lock);
    quit = true;
  }
  changed.notify_all();
  worker.join();
  return 0;
}
