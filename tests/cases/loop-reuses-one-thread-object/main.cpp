// rule: joinable-thread
// fails: crash
// Each turn assigns a new thread over the last. The fix moves each into a list, and joins them all.
#include <algorithm>
#include <functional>
#include <list>
#include <thread>

static void upload(int) {}

int main() {
  std::list<std::thread> uploads;
  std::thread current;
  for (int part = 0; part < 3; part++) {
    current = std::thread(upload, part); // HERE
#ifdef FIXED
    uploads.push_back(std::move(current));
#endif
  }
  if (current.joinable())
    current.join();
  std::for_each(uploads.begin(), uploads.end(), std::mem_fn(&std::thread::join));
}
