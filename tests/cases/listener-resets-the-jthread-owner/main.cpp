// rule: join-deadlock
// fails: crash
// flags: -std=c++20
// A listener drops the poller that is calling it, whose jthread then joins itself. The fix leaves that to the main thread.
#include <memory>
#include <semaphore.h>
#include <thread>

static sem_t go, done;

struct Listener {
  virtual void closed() = 0;
};

class Poller {
public:
  explicit Poller(Listener &listener) : listener_(listener), thread_([this] { poll(); }) {}

private:
  void poll() {
    sem_wait(&go);
    listener_.closed();
    sem_post(&done);
  }
  Listener &listener_;
  std::jthread thread_;
};

struct Client : Listener {
  void connect() { poller = std::make_unique<Poller>(*this); }
  void closed() override {
    is_closed = true;
#ifndef FIXED
    poller.reset(); // HERE
#endif
  }
  bool is_closed = false;
  std::unique_ptr<Poller> poller;
};

int main() {
  sem_init(&go, 0, 0);
  sem_init(&done, 0, 0);
  Client client;
  client.connect();
  sem_post(&go);
  sem_wait(&done);
}
