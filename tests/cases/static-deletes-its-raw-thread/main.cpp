// rule: thread-at-exit
// fails: crash
// A static's destructor deletes its thread through a raw pointer. The fix joins it first.
#include <thread>

struct Reaper {
  void start() { thread = new std::thread([] {}); }
  ~Reaper() {
#ifdef FIXED
    if (thread)
      thread->join();
#endif
    delete thread; // HERE
  }
  std::thread *thread = nullptr;
};

static Reaper reaper; // HERE

int main() { reaper.start(); }
