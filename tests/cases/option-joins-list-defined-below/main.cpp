// rule: init-order
// fails: status
// A static adds itself to a vector that is defined further down, whose constructor then empties it. The fix swaps
// the two.
#include <vector>

struct Option {
  Option() { all.push_back(this); } // HERE
  static std::vector<Option *> all;
};

#ifdef FIXED
std::vector<Option *> Option::all(0);
static Option verbose;
#else
static Option verbose;
std::vector<Option *> Option::all(0);
#endif

int main() { return Option::all.size() == 1 ? 0 : 1; }
