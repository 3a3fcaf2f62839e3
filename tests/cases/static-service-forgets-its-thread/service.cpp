// rule: thread-at-exit
// fails: crash
// A static service owns a std::thread. Its destructor asks the thread to stop but does not join it, so the member's
// destructor terminates.
#include <atomic>
#include <thread>

class Service {
public:
  void start() {
    worker = std::thread([this] { // HERE
      while (!stopping)
        std::this_thread::yield();
    });
  }

  ~Service() {
    stopping = true;
#ifdef FIXED
    if (worker.joinable())
      worker.join();
#endif
  } // HERE

private:
  std::atomic<bool> stopping{false};
  std::thread worker;
};

static Service service; // HERE

int main() {
  service.start();
  return 0;
}
