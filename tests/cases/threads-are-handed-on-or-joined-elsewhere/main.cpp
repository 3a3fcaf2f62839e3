// rule: joinable-thread
// fails: never
// Each thread is joined: under the test that started it, by a deleter, by an outer class, by a subclass, or after a move.
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

static void work() {}

static void maybe_in_parallel(bool parallel) {
  std::thread helper;
  if (parallel)
    helper = std::thread(work);
  work();
  if (parallel)
    helper.join();
}

static void with_deleter() {
  std::shared_ptr<std::thread> thread(new std::thread(work), [](std::thread *own) {
    own->join();
    delete own;
  });
}

struct Slot {
  std::thread thread;
};

struct Crew {
  Crew() : slots(2) {
    for (auto &slot : slots)
      slot.thread = std::thread(work);
  }
  ~Crew() {
    for (auto &slot : slots)
      slot.thread.join();
  }
  std::vector<Slot> slots;
};

struct Base {
  virtual ~Base() {}
  void start() { thread = std::thread(work); }
  void stop() { thread.join(); }
  std::thread thread;
};

struct Derived : Base {
  ~Derived() override { stop(); }
};

struct Mover {
  ~Mover() {
    std::thread taken;
    {
      std::lock_guard<std::mutex> lock(mutex);
      taken = std::move(thread);
    }
    taken.join();
  }
  std::mutex mutex;
  std::thread thread{work};
};

int main(int argc, char **) {
  maybe_in_parallel(argc > 0);
  with_deleter();
  Crew crew;
  Derived derived;
  derived.start();
  Mover mover;
}
