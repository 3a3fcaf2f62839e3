#include "queue.h"

void Queue::serve() {
  std::unique_lock<std::mutex> guard(mutex_);
  has_sleeper_ = true;
  while (!closed_) {
    if (jobs_.empty())
      filled_.wait(guard);
    else
      jobs_.pop_front();
  }
}

void Queue::put(int job) {
  std::lock_guard<std::mutex> guard(mutex_);
  jobs_.push_back(job);
  filled_.fire();
}

void Queue::close() {
  std::lock_guard<std::mutex> guard(mutex_);
  closed_ = true;
  filled_.fire();
}

bool Queue::has_sleeper() {
  std::lock_guard<std::mutex> guard(mutex_);
  return has_sleeper_ && jobs_.empty();
}
