// rule: throwing-dealloc
// fails: crash
// A session's destructor runs the steps of a vector that was filled from a braced list, and one throws. The fix
// lists a step that only warns.
#include <cstdio>
#include <functional>
#include <stdexcept>
#include <vector>

static bool isDirty = true;

struct Session {
  std::vector<std::function<void()>> closingSteps{
      [] { std::puts("closing"); },
#ifdef FIXED
      [] { if (isDirty) std::puts("unsaved changes"); },
#else
      [] { if (isDirty) throw std::runtime_error("unsaved changes"); }, // HERE
#endif
  };
  ~Session() {
    for (auto &step : closingSteps) step();
  }
};

int main(int argc, char **) {
  isDirty = argc == 1;
  Session session;
}
