// rule: loader-deadlock
// fails: hang
// flags: -fvisibility=hidden -fno-gnu-unique
// A static's destructor waits for a promise that the worker keeps after a dlsym. The fix looks the name up at the start.
#include <dlfcn.h>
#include <future>
#include <semaphore.h>
#include <thread>

namespace {
struct Session {
  sem_t closing;
  std::promise<void> closed;
  std::thread worker;
  void *goodbye = nullptr;

  void run() {
    sem_wait(&closing);
#ifndef FIXED
    goodbye = dlsym(RTLD_DEFAULT, "host_goodbye");
#endif
    closed.set_value();
  }

  ~Session() {
    sem_post(&closing);
    closed.get_future().wait(); // HERE
    if (worker.joinable())
      worker.join();
  }
} session;
} // namespace

extern "C" __attribute__((visibility("default"))) void plugin_run() {
  sem_init(&session.closing, 0, 0);
  session.worker = std::thread(&Session::run, &session);
#ifdef FIXED
  session.goodbye = dlsym(RTLD_DEFAULT, "host_goodbye");
#else
  session.worker.detach();
#endif
}
