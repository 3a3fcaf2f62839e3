// rule: throwing-c-api
// fails: never
// The routines throw on other threads, but async and packaged_task store the exception for get() to rethrow.
#include <future>
#include <stdexcept>
#include <thread>

static int tune() { throw std::runtime_error("no candidate"); }

static bool fails(std::future<int> result) {
  try {
    result.get();
  } catch (const std::runtime_error &) {
    return true;
  }
  return false;
}

int main() {
  std::packaged_task<int()> task(tune);
  std::future<int> packaged = task.get_future();
  std::thread worker(std::move(task));
  worker.join();
  return fails(std::move(packaged)) && fails(std::async(std::launch::async, tune)) ? 0 : 1;
}
