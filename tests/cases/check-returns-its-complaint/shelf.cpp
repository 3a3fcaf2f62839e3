// rule: throwing-dealloc
// fails: crash
// verdict: plausible
// A comparison helper returns a complaint in a smart pointer, or none, and the caller throws it. A destructor passes
// a constant that fails the comparison in the bug, and one that passes it in the fix.
#include <memory>
#include <stdexcept>
#include <string>

template <class A, class B> std::unique_ptr<std::string> atLeast(const A &value, const B &least) {
  if (value >= least)
    return nullptr;
  return std::make_unique<std::string>("too small");
}

static void resize(long size) {
  if (auto complaint = atLeast(size, 0))
    throw std::runtime_error(*complaint);
}

struct Shelf {
#ifdef FIXED
  ~Shelf() { resize(4); }
#else
  ~Shelf() { resize(-1); } // HERE
#endif
};

int main() { Shelf shelf; }
