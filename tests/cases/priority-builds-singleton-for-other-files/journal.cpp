#include <cstdlib>

struct Journal {
  volatile bool open = true;
  ~Journal() { open = false; }
};

static Journal &journal() {
  static Journal only;
  return only;
}

void note() {
  if (!journal().open)
    std::abort();
}

#ifdef FIXED
__attribute__((constructor(200))) static void open_journal() { journal(); }
#endif
