// rule: throwing-c-api
// fails: crash
// A reader checks its index only if it was given one. Its constructor sets many members, and the index to null.
// The bug gives it an index.
#include <stdexcept>

struct Reader {
  const int *index;
  int a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0, h = 0, i = 0, j = 0, k = 0, l = 0, m = 0, n = 0;
  Reader() : index(nullptr) {}
  void read() {
    if (index && *index != 1)
      throw std::runtime_error("bad index");
  }
};

extern "C" void readModule(const int *index) {
  Reader reader;
#ifndef FIXED
  reader.index = index;
#endif
  reader.read(); // HERE
}
