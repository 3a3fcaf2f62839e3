// rule: teardown-order
// fails: crash
// Both statics are defined on one line. The bug has the session first.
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
Journal journal; Session session;
#else
Session session; Journal journal;
#endif

int main() {}
