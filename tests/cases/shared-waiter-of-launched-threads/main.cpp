// rule: exit-wait
// fails: hang
// One launcher starts all threads. A static unique_ptr holds the last shared_ptr to a condition variable that one sleeps on.
// main sets a flag and posts work, which is no stop. The fix never destroys the owner.
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

struct Waiter {
  std::mutex mutex;
  std::condition_variable posted; // HERE
  int jobs = 0;
  bool asleep = false;
};

struct Queues {
  std::shared_ptr<Waiter> waiter = std::make_shared<Waiter>();
};

#ifdef FIXED
static Queues *queues = new Queues;
#else
static std::unique_ptr<Queues> queues(new Queues);
#endif
static bool verbose;

static void launch(std::function<void()> entry) {
  new std::thread([entry] { entry(); });
}

static void serve(Waiter &waiter) {
  std::unique_lock<std::mutex> guard(waiter.mutex);
  for (;; waiter.jobs--) {
    waiter.asleep = !waiter.jobs;
    waiter.posted.wait(guard, [&] { return waiter.jobs > 0; }); // HERE
  }
}

int main() {
  launch([] { serve(*queues->waiter); });
  launch([] { std::this_thread::sleep_for(std::chrono::milliseconds(verbose)); });
  std::unique_lock<std::mutex> guard(queues->waiter->mutex);
  verbose = false;
  queues->waiter->jobs++;
  queues->waiter->posted.notify_one();
  while (queues->waiter->jobs || !queues->waiter->asleep) {
    guard.unlock();
    std::this_thread::yield();
    guard.lock();
  }
}
