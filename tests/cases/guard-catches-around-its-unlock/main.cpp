// rule: self-deadlock
// fails: hang
// The guard's destructor wraps its unlock in a catch-all. That does not keep the lock past the guard's block; only a
// second guard inside the block hangs.
#include <cstdio>
#include <pthread.h>

class Latch {
public:
  void close() { raw_close(); }
  void open() { raw_open(); }

private:
  void raw_close() { pthread_mutex_lock(&mutex_); }
  void raw_open() {
    if (pthread_mutex_unlock(&mutex_))
      throw 1;
  }
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

class Closed {
public:
  explicit Closed(Latch &latch) : latch_(latch) { latch_.close(); }
  ~Closed() {
    try {
      latch_.open();
    } catch (...) {
      std::puts("cannot open the latch");
    }
  }

private:
  Latch &latch_;
};

struct Mailbox {
  Latch latch;
  int waiting = 0;
  void wait();
};

void Mailbox::wait() {
#ifdef FIXED
  {
    Closed first(latch);
    waiting++;
  }
#else
  Closed first(latch); // HERE
  waiting++;
#endif
  Closed second(latch); // HERE
  waiting--;
}

int main() { Mailbox().wait(); }
