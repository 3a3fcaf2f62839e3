// rule: thread-at-exit
// fails: never
// A detached thread runs through exit, but touches only statics with no destructor and an object that is never freed.
// The static string is used by main alone.
#include <atomic>
#include <chrono>
#include <cstdio>
#include <map>
#include <string>
#include <thread>

static std::atomic<long> ticks;
static std::string banner = "ticker";

static std::map<int, long> &histogram() {
  static auto *instance = new std::map<int, long>;
  return *instance;
}

int main() {
  std::thread([] {
    for (;;) {
      ++histogram()[static_cast<int>(++ticks % 8)];
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  }).detach();
  std::puts(banner.c_str());
  return 0;
}
