#pragma once
#include <atomic>
#include <memory>
#include <thread>

class Poller {
public:
  ~Poller();
  void start();

private:
  std::atomic<bool> quit_{false};
  std::unique_ptr<std::thread> thread_;
};
