// rule: exit-deadlock
// fails: hang
// A function locks several queues and returns their guards in a vector. The bug takes one of the locks again with a
// plain guard before it exits; the fix exits after the vector is gone, with nothing held.
#include <cstdlib>
#include <memory>
#include <mutex>
#include <vector>

using Guards = std::vector<std::unique_ptr<std::unique_lock<std::mutex>>>;

static std::mutex uploads, downloads;

static Guards lockQueues() {
  Guards guards;
  guards.push_back(std::make_unique<std::unique_lock<std::mutex>>(uploads));
  guards.push_back(std::make_unique<std::unique_lock<std::mutex>>(downloads));
  return guards;
}

static void drain() { std::lock_guard<std::mutex> hold(uploads); }

static void synchronise() { Guards guards = lockQueues(); }

int main() {
  std::atexit(drain);
  synchronise();
#ifndef FIXED
  std::lock_guard<std::mutex> hold(uploads);
#endif
  std::exit(0); // HERE
}
