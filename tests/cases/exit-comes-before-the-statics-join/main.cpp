// rule: thread-at-exit
// fails: crash
// main joins the thread in a static shared_ptr, but a callee exits first. The fix loads the settings before the start.
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <thread>

static std::shared_ptr<std::thread> logger; // HERE

static void start_logger() { logger = std::make_shared<std::thread>([] {}); }

static void load_settings() {
  if (!std::fopen("/no/such/file", "r"))
    std::exit(0); // HERE
}

int main() {
#ifdef FIXED
  load_settings();
  start_logger();
#else
  start_logger();
  load_settings();
#endif
  logger->join();
}
