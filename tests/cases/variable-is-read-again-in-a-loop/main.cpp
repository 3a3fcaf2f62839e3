// rule: unchecked-lookup
// fails: crash
// A loop tests a variable and then reads it again. The bug tests another one.
#include <cstdlib>

int main() {
  const char *names[] = {"CASE_OWNER", "CASE_CALLER"};
  setenv("CASE_HAS_OWNER", "1", 1);
  for (const auto &name : names) {
#ifdef FIXED
    if (std::getenv(name))
#else
    if (std::getenv("CASE_HAS_OWNER"))
#endif
      return std::atoi(std::getenv(name)); // HERE
  }
}
