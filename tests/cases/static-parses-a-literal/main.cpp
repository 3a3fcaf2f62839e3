// rule: throwing-init
// fails: crash
// A static's constructor rejects text that is no version. A literal is good at every start or at none, and this one is
// good. The bug takes the text from the environment.
#include <cstdlib>
#include <stdexcept>
#include <string>

struct Version {
  explicit Version(const std::string &text) {
    if (text.size() != 3)
      throw std::invalid_argument("no version"); // HERE
  }
};

#ifdef FIXED
static const Version oldest("1.4");
#else
static const Version oldest(std::getenv("OLDEST_VERSION") ? "1.4" : "none"); // HERE
#endif

int main() {}
