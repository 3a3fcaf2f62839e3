// rule: thread-at-exit
// fails: crash
// A static std::thread is started and never joined, so its destructor terminates even though the work is done. The
// fix joins it in an exit handler that runs before the destructor.
#include <cstdio>
#include <cstdlib>
#include <thread>

static std::thread prefetcher; // HERE

static void prefetch() { std::puts("kernels prefetched"); }

void start_prefetch() {
  prefetcher = std::thread(prefetch); // HERE
#ifdef FIXED
  std::atexit([] { prefetcher.join(); });
#endif
}
