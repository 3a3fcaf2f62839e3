// rule: joinable-thread
// fails: crash
// The destructor joins, but it does not run for a constructor that throws. The fix catches, joins and throws again.
#include <fcntl.h>
#include <stdexcept>
#include <thread>

class Journal {
public:
  explicit Journal(const char *path) {
    start();
#ifdef FIXED
    try {
      open_file(path);
    } catch (...) {
      flusher_.join();
      throw;
    }
#else
    open_file(path); // HERE
#endif
  }
  ~Journal() { flusher_.join(); }

private:
  void start() { flusher_ = std::thread([] {}); }
  void open_file(const char *path) {
    if (open(path, O_RDONLY) < 0)
      throw std::runtime_error("no journal");
  }
  std::thread flusher_;
};

int main() {
  try {
    Journal journal("/no/such/file");
  } catch (const std::exception &) {
  }
}
