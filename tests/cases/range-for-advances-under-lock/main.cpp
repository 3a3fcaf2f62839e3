// rule: self-deadlock
// fails: hang
// A range-for walks a queue under its lock, and the iterator's increment takes that lock too. The fix leaves the
// locking to the iterator.
#include <mutex>

static std::mutex queueMutex;

struct Cursor {
  int operator*() const { return position; }
  bool operator!=(const Cursor &other) const { return position != other.position; }
  Cursor &operator++() {
    std::lock_guard<std::mutex> lock(queueMutex);
    ++position;
    return *this;
  }
  int position;
};

struct Queue {
  Cursor begin() const { return {0}; }
  Cursor end() const { return {length}; }
  int length;
};

static int total(const Queue &queue) {
  int sum = 0;
#ifndef FIXED
  std::lock_guard<std::mutex> lock(queueMutex); // HERE
#endif
  for (int item : queue) sum += item;
  return sum;
}

int main(int argc, char **) { return total(Queue{argc}); }
