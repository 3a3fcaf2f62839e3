// rule: throwing-dealloc
// fails: crash
// A write of eight bytes to an eventfd gives 8 or -1, and never 0. The bug throws for -1, and has closed the descriptor.
#include <cstdint>
#include <stdexcept>
#include <sys/eventfd.h>
#include <unistd.h>

struct Waker {
  int fd = eventfd(0, 0);
  void wake() {
    std::uint64_t one = 1;
    ssize_t written = write(fd, &one, sizeof one);
#ifdef FIXED
    if (written == 0)
#else
    if (written < 0)
#endif
      throw std::runtime_error("cannot wake"); // HERE
  }
  ~Waker() { wake(); } // HERE
};

int main() {
  Waker waker;
  close(waker.fd);
}
