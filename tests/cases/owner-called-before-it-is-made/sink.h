#pragma once
#include <memory>

struct Sink {
  virtual ~Sink() = default;
  virtual int write(const char *) { return ++lines; }
  int lines = 0;
};
extern std::unique_ptr<Sink> sink;
