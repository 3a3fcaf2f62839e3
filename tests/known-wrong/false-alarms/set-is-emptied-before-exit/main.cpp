// rule: teardown-order
// fails: crash
// A static set gives its block back to a pool that is built later, and so destroyed first. Shutting down empties the
// set, so its destructor has nothing to give. The bug does not shut down.
#include <cstdlib>

struct Pool {
  int *spare = new int(0);
  ~Pool() {
    delete spare;
    *const_cast<int *volatile *>(&spare) = nullptr;
  }
  void take_back() { ++*spare; }
};

Pool &pool() {
  static Pool instance;
  return instance;
}

struct Set {
  int size = 0;
  void add() {
    pool();
    size++;
  }
  void clear() {
    if (size)
      pool().take_back(); // HERE
    size = 0;
  }
  ~Set() { clear(); }
};

static Set peers;

void shut_down() { peers.clear(); }

int main() {
  peers.add();
#ifdef FIXED
  shut_down();
#endif
}
