// rule: join-deadlock
// fails: hang
// The future of a probe is started under the lock that the probe needs. Moved into a vector, it waits only after the
// unlock. Dropped at once, it waits under the lock.
#include <future>
#include <mutex>
#include <vector>

static std::mutex status_mutex;
static int probes;

static void probe() {
  std::lock_guard<std::mutex> hold(status_mutex); // HERE
  probes++;
}

int main() {
  std::vector<std::future<void>> results;
  std::lock_guard<std::mutex> hold(status_mutex);
#ifdef FIXED
  results.push_back(std::async(std::launch::async, probe));
#else
  (void)std::async(std::launch::async, probe); // HERE
#endif
}
