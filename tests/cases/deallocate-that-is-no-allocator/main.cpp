// rule: throwing-dealloc
// fails: crash
// A buffer's deallocate() takes no pointer, so it is an ordinary method that may throw. The bug is the destructor
// that calls it. The fix catches there, and other callers still get the exception.
#include <cstdio>
#include <stdexcept>

struct Buffer {
  void deallocate() {
    if (mappings) throw std::runtime_error("still mapped");
  }
  ~Buffer() {
#ifdef FIXED
    try {
      deallocate();
    } catch (const std::exception &error) {
      std::puts(error.what());
    }
#else
    deallocate(); // HERE
#endif
  }
  int mappings;
};

void shrink(Buffer &buffer) { buffer.deallocate(); }

int main(int argc, char **argv) {
  Buffer buffer{argc};
  if (argv[1]) shrink(buffer);
}
