// rule: joinable-thread
// fails: crash
// stop() deletes the thread through its raw pointer. The fix detaches it first.
#include <thread>

class Beacon {
public:
  void start() {
    if (!thread_)
      thread_ = new std::thread([] {});
  }
  void stop() {
    if (!thread_)
      return;
#ifdef FIXED
    thread_->detach();
#endif
    delete thread_; // HERE
    thread_ = nullptr;
  }

private:
  std::thread *thread_ = nullptr;
};

int main() {
  Beacon beacon;
  beacon.start();
  beacon.stop();
}
