// rule: exit-wait
// fails: hang
// The handler flushes by posting a task and waiting for its promise, on the one thread that runs tasks. The fix compares
// thread identities first.
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <unistd.h>

struct Loop {
  std::mutex mutex;
  std::condition_variable posted;
  std::deque<std::function<void()>> tasks;
  std::thread::id owner;
};

static Loop &loop = *new Loop;

static void post(std::function<void()> task) {
  std::lock_guard<std::mutex> guard(loop.mutex);
  loop.tasks.push_back(std::move(task));
  loop.posted.notify_one();
}

static void run_tasks() {
  loop.owner = std::this_thread::get_id();
  for (;;) {
    std::unique_lock<std::mutex> guard(loop.mutex);
    loop.posted.wait(guard, [] { return !loop.tasks.empty(); });
    std::function<void()> task = std::move(loop.tasks.front());
    loop.tasks.pop_front();
    guard.unlock();
    task();
  }
}

static void flush() {
#ifdef FIXED
  if (std::this_thread::get_id() == loop.owner)
    return;
#endif
  std::promise<void> flushed;
  std::future<void> future = flushed.get_future();
  post([&] { flushed.set_value(); });
  future.wait(); // HERE
}

int main() {
  std::atexit(flush);
  std::thread(run_tasks).detach();
  post([] {
    if (!std::getenv("LOG_TARGET"))
      std::exit(0); // HERE
  });
  for (;;)
    pause();
}
