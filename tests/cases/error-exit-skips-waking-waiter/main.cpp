// rule: exit-wait
// fails: hang
// main stops its worker at the end, but an error exit comes before that, with the worker asleep on a static condition
// variable. The fix stops the worker on that way too.
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <thread>

static std::mutex lock;
static std::condition_variable changed; // HERE
static bool quit, started;

static void work() {
  std::unique_lock<std::mutex> guard(lock);
  started = true;
  while (!quit)
    changed.wait(guard); // HERE
}

static bool has_started() {
  std::lock_guard<std::mutex> guard(lock);
  return started;
}

static void stop(std::thread &worker) {
  {
    std::lock_guard<std::mutex> guard(lock);
    quit = true;
  }
  changed.notify_all();
  worker.join();
}

int main() {
  std::thread worker(work);
  while (!has_started())
    std::this_thread::yield();
  if (!std::getenv("WORK_INPUT")) {
#ifdef FIXED
    stop(worker);
#endif
    std::exit(0);
  }
  stop(worker);
}
