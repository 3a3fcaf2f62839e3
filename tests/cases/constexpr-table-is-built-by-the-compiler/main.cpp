// rule: throwing-init
// fails: crash
// A table's constructor rejects a size that it works out in a loop. As a constexpr it runs in the compiler, and cannot
// throw at load time. The bug builds one at load time, from the environment.
#include <cstdlib>
#include <stdexcept>

struct Table {
  constexpr explicit Table(int bits) {
    for (int i = 0; i < bits; i++) size *= 2;
    if (size > 256) throw std::length_error("table");
  }
  int size = 1;
};

#ifdef FIXED
static constexpr Table table(4);
#else
static const Table table(std::getenv("SMALL_TABLE") ? 4 : 9); // HERE
#endif

int main() { return table.size != 16; }
