#pragma once
#include <atomic>
#include <memory>
#include <mutex>

struct Limits {
  const char *name;
  int most;
};
struct Table {
  constexpr explicit Table(int size) : size(size) {}
  ~Table() {}
  int size;
};
struct Counter {
  std::mutex guard;
  int value = 2;
};

extern std::mutex guard;
extern std::atomic<int> users;
extern std::unique_ptr<int> current;
extern Limits limits;
extern Table table;
extern Counter counter;
extern double ratio;
