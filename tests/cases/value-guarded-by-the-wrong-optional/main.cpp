// rule: throwing-dealloc
// fails: crash
// verdict: plausible
// A timer's destructor tests that it was started, and reads when it was stopped. The fix tests both.
#include <cstdio>
#include <optional>

struct Timer {
  ~Timer() {
#ifdef FIXED
    if (started.has_value() && stopped) std::printf("%d\n", stopped.value() - started.value());
#else
    if (started.has_value()) std::printf("%d\n", stopped.value() - started.value()); // HERE
#endif
  }
  std::optional<int> started, stopped;
};

int main(int argc, char **) { Timer timer{argc, std::nullopt}; }
