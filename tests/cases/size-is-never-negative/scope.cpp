// rule: throwing-dealloc
// fails: crash
// verdict: plausible
// A destructor checks that a stack has at least so many entries. No size is below zero, which is what the fix asks.
#include <stdexcept>
#include <vector>

static std::vector<int> stack;

template <class A, class B> void requireAtLeast(const A &value, const B &least) {
  if (value < least)
    throw std::logic_error("too few");
}

struct Scope {
#ifdef FIXED
  ~Scope() { requireAtLeast(stack.size(), 0u); }
#else
  ~Scope() { requireAtLeast(stack.size(), 1u); } // HERE
#endif
};

int main() { Scope scope; }
