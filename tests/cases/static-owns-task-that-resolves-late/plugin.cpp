// rule: loader-deadlock
// fails: hang
// flags: -fvisibility=hidden -fno-gnu-unique
// A static owns an object by pointer, whose future waits for its task when dlclose destroys it. The fix drops the lookup.
#include <dlfcn.h>
#include <future>
#include <memory>
#include <semaphore.h>

namespace {
class Watcher {
public:
  Watcher() {
    sem_init(&stopping_, 0, 0);
    task_ = std::async(std::launch::async, [this] {
      sem_wait(&stopping_);
#ifndef FIXED
      dlopen("libm.so.6", RTLD_NOW);
#endif
    });
  }
  ~Watcher() {
    sem_post(&stopping_);
    task_.wait(); // HERE
  }

private:
  sem_t stopping_;
  std::future<void> task_;
};

std::unique_ptr<Watcher> watcher;
} // namespace

extern "C" __attribute__((visibility("default"))) void plugin_run() { watcher.reset(new Watcher); }
