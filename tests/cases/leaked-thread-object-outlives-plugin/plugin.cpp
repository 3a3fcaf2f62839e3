// rule: unload-dangling
// fails: crash
// flags: -std=c++20 -fvisibility=hidden
// The thread's object is made with new and never deleted. The fix is a static jthread, which stops and joins.
#include <thread>
#include <unistd.h>

static void watch(std::stop_token stop) {
  while (!stop.stop_requested())
    usleep(60000);
}

extern "C" __attribute__((visibility("default"))) void plugin_run() {
#ifdef FIXED
  static std::jthread watcher(watch);
#else
  new std::thread(watch, std::stop_token()); // HERE
#endif
  usleep(10000);
}
