// rule: exit-wait
// fails: hang
// A static unique_ptr owns a queue, whose wrapped condition variable a thread sleeps on. The fix closes the queue and
// joins the thread before main returns.
#include "queue.h"
#include <memory>
#include <thread>

static std::unique_ptr<Queue> queue;

int main() {
  queue = std::make_unique<Queue>();
  std::thread server([] { queue->serve(); });
  queue->put(1);
  while (!queue->has_sleeper())
    std::this_thread::yield();
#ifdef FIXED
  queue->close();
  server.join();
#else
  server.detach();
#endif
}
