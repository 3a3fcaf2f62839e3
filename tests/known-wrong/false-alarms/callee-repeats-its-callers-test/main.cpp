// rule: throwing-dealloc
// fails: crash
// verdict: plausible
// Retiring a lane throws if it is not running. The destructor skips such lanes, and wakes the others first. The bug
// retires every lane.
#include <vector>

struct NotRunning {};

struct Lane {
  int ticket = 0;
  bool is_running() const { return ticket != 0; }
};

struct Pool {
  std::vector<Lane> lanes;
  int wake_ups = 0;

  void retire(std::size_t index) {
    if (lanes.size() <= index || !lanes[index].is_running())
      throw NotRunning(); // HERE
    lanes[index].ticket = 0;
  }
  ~Pool() {
    for (std::size_t i = 0; i != lanes.size(); i++) {
#ifdef FIXED
      if (!lanes[i].is_running())
        continue;
#endif
      wake_ups++;
      retire(i);
    }
  }
};

int main() {
  Pool pool;
  pool.lanes.resize(2);
  pool.lanes[0].ticket = 1;
}
