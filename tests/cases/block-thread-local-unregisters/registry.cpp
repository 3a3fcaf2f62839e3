#include <mutex>

std::mutex registry_mutex;
static int caches;

namespace {
struct Cache {
  int hits = 0;
  ~Cache() {
    std::lock_guard<std::mutex> hold(registry_mutex); // HERE
    caches--;
  }
};
} // namespace

void count_hit() {
  thread_local Cache cache;
  cache.hits++;
}
