// rule: joinable-thread
// fails: crash
// An optional thread is joined only at the function's end. The fix joins it in a scope guard that holds a std::function.
#include <functional>
#include <optional>
#include <thread>
#include <unistd.h>

struct ScopeExit {
  std::function<void()> action;
  ~ScopeExit() { action(); }
};

static bool copy(bool shows_progress) {
  std::optional<std::thread> progress;
#ifdef FIXED
  ScopeExit finish{[&] {
    if (progress && progress->joinable())
      progress->join();
  }};
#endif
  if (shows_progress)
    progress.emplace([] {});
  if (access("/no/such/file", R_OK) != 0)
    return false; // HERE
  if (progress)
    progress->join();
  return true;
}

int main() { return copy(true); }
