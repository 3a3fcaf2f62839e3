// rule: self-deadlock
// fails: hang
// verdict: plausible
// A class with lock() and unlock() goes into std::lock_guard. If it only counts how deep the thread is, it never waits,
// and can be nested. If it spins, it cannot.
#include <mutex>

class Section {
public:
#ifdef FIXED
  void lock() { depth_ = depth_ + 1; }
  void unlock() { depth_ = depth_ - 1; }
#else
  void lock() {
    while (depth_) {
    }
    depth_ = 1;
  }
  void unlock() { depth_ = 0; }
#endif

private:
  volatile int depth_ = 0;
};

static Section section;
static int samples;

static void sample() {
  std::lock_guard<Section> inside(section); // HERE
  samples++;
}

int main() {
  std::lock_guard<Section> inside(section); // HERE
  sample();
}
