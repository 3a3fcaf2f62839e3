// rule: throwing-dealloc
// fails: crash
// verdict: plausible
// A destructor looks its key up in one map and then calls at() on another. The fix asks the map that it reads.
#include <cstdio>
#include <map>

struct Lease {
  ~Lease() {
#ifdef FIXED
    if (sizes.count(id)) std::printf("%d\n", sizes.at(id));
#else
    if (owners.count(id)) std::printf("%d\n", sizes.at(id)); // HERE
#endif
  }
  int id;
  std::map<int, int> owners, sizes;
};

int main(int argc, char **) { Lease lease{argc, {{1, 7}}, {}}; }
