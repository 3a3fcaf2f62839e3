// rule: throwing-dealloc
// fails: crash
// verdict: plausible
// A clause tidies up and throws again. The bug lets a failed check of the object's own data through, which is no error.
#include <stdexcept>
#include <unistd.h>

struct Window {
  int low, high, fd;
  void commit();
  ~Window();
};

void Window::commit() {
  try {
    fsync(fd);
    if (low > high)
      throw std::range_error("empty window"); // HERE
  } catch (...) {
    low = high = 0;
#ifndef FIXED
    throw;
#endif
  }
}

Window::~Window() { commit(); } // HERE

Window *open_window(int size) { return new Window{0, size, 1}; }
