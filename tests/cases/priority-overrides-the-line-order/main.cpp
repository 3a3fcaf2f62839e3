// rule: teardown-order
// fails: crash
// The session is defined last, but its priority builds it first. The fix defines it first, and gives the journal the priority.
#include <cstdlib>

struct Journal {
  int *entries = new int(0);
  ~Journal() {
    delete entries;
    *const_cast<int *volatile *>(&entries) = nullptr;
  }
  void add() {
    if (!entries)
      std::abort();
    ++*entries;
  }
};

extern Journal journal;

struct Session {
  ~Session() { journal.add(); } // HERE
};

#ifdef FIXED
Session session;
Journal journal __attribute__((init_priority(200)));
#else
Journal journal;
Session session __attribute__((init_priority(200)));
#endif

int main() {}
