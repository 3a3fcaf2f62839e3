#pragma once
#include <condition_variable>
#include <deque>
#include <mutex>

class Event {
public:
  void wait(std::unique_lock<std::mutex> &guard) { condition_.wait(guard); } // HERE
  void fire() { condition_.notify_all(); }

private:
  std::condition_variable_any condition_;
};

class Queue {
public:
  void serve();
  void put(int job);
  void close();
  bool has_sleeper();

private:
  std::mutex mutex_;
  Event filled_, left_;
  std::deque<int> jobs_;
  bool closed_ = false, has_sleeper_ = false;
};
