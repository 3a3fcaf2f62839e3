// rule: throwing-dealloc
// fails: crash
// verdict: plausible
// A string's find gives npos when it finds nothing, and the destructor throws on that.
#include <cstdio>
#include <stdexcept>
#include <string>

struct Report {
  std::string target;
  ~Report() {
    if (target.find(':') != std::string::npos)
      return;
#ifdef FIXED
    std::puts("no port");
#else
    fail(); // HERE
#endif
  }
  static void fail() { throw std::invalid_argument("no port"); }
};

int main() { Report report{"localhost"}; }
