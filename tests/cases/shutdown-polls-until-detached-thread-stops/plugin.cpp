// rule: unload-dangling
// fails: never
// Nothing joins the thread, but the function that the host calls last tells it to stop and waits until it has.
#include <thread>
#include <unistd.h>

namespace {
volatile int state;

struct Presence {
  ~Presence() { state = 0; }
};

void serve() {
  Presence presence;
  while (state == 1)
    usleep(1000);
}
} // namespace

extern "C" void plugin_start() {
  state = 1;
  std::thread(serve).detach();
}

extern "C" void plugin_shutdown() {
  state = 2;
  do
    usleep(100000);
  while (state != 0);
}
