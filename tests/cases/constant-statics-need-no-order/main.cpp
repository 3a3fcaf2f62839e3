// rule: init-order
// fails: never
// flags: -std=c++20
// Everything that the initialiser uses in the other file is built by the compiler, though some have destructors.
#include "state.h"

#include <iostream>

static int enrol() {
  std::lock_guard<std::mutex> hold(guard);
  std::cout << limits.name;
  current = std::make_unique<int>(++users + limits.most + table.size);
  return *current + counter.value + static_cast<int>(ratio * 2);
}
static const int enrolled = enrol();

int main() { return enrolled == 18 && current ? 0 : 1; }
