// rule: lock-leak
// fails: hang
// A guard unlocks only if its pointer is set, and the real mutex is two pointers away. The bug clears the
// pointer, and not the lock.
#include <memory>
#include <mutex>

class Latch {
public:
  void close() const { inner_->lock(); }
  void open() const { inner_->unlock(); }

private:
  std::shared_ptr<std::mutex> inner_ = std::make_shared<std::mutex>();
};

class Closed {
public:
  explicit Closed(const Latch &latch) : latch_(&latch) { latch.close(); }
  ~Closed() {
    if (latch_)
      latch_->open();
  }
  void end_early() {
#ifdef FIXED
    latch_->open();
#endif
    latch_ = nullptr;
  }

private:
  const Latch *latch_;
};

struct Room {
  Latch *door;
  Latch &latch() const { return *door; }
};

class Inside {
public:
  explicit Inside(const Room &room) : closed_(room.latch()) {}
  void leave() { closed_.end_early(); }

private:
  Closed closed_;
};

struct Counter {
  Room *room;
  int value;
  void add(int amount);
};

void Counter::add(int amount) {
  Inside inside(*room); // HERE
  if (amount == 0)
    inside.leave();
  else
    value += amount;
}

extern "C" void *counter_new() { return new Counter{new Room{new Latch}, 0}; }
extern "C" void counter_add(void *counter, int amount) { static_cast<Counter *>(counter)->add(amount); }
