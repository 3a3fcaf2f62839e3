// rule: join-deadlock
// fails: crash
// A thread wrapper logs a failed join and throws it on. On an error the thread stops itself with the default argument, which
// waits. The fix does not wait there.
#include <cstdio>
#include <semaphore.h>
#include <system_error>
#include <thread>
#include <unistd.h>

static sem_t go, done;

template <class Owner> class Runner {
public:
  Runner(Owner *owner, void (Owner::*method)()) : owner_(owner), method_(method) {}
  void start() { thread_ = std::thread(method_, owner_); }
  void stop(bool waits = true) {
    if (!waits || !thread_.joinable())
      return;
    try {
      thread_.join(); // HERE
    } catch (const std::system_error &error) {
      std::puts(error.what());
      throw;
    }
  }

private:
  Owner *owner_;
  void (Owner::*method_)();
  std::thread thread_;
};

struct Monitor {
  Monitor() : runner(this, &Monitor::watch) {}
  void watch() {
    char byte;
    sem_wait(&go);
    if (read(-1, &byte, 1) < 0)
#ifdef FIXED
      runner.stop(false);
#else
      runner.stop(); // HERE
#endif
    sem_post(&done);
  }
  Runner<Monitor> runner;
};

int main() {
  sem_init(&go, 0, 0);
  sem_init(&done, 0, 0);
  Monitor monitor;
  monitor.runner.start();
  sem_post(&go);
  sem_wait(&done);
  monitor.runner.stop();
}
