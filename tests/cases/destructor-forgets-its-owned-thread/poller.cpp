// rule: joinable-thread
// fails: crash
// The destructor asks the thread to end, and then lets its unique_ptr delete it. The fix joins it.
#include "poller.hpp"

void Poller::start() {
  thread_ = std::make_unique<std::thread>([this] {
    while (!quit_)
      std::this_thread::yield();
  });
}

Poller::~Poller() { // HERE
  quit_ = true;
#ifdef FIXED
  if (thread_ != nullptr)
    thread_->join();
#endif
}
