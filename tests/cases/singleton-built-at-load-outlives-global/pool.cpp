#include <cstdlib>

static struct Log {
  volatile bool open = true;
  ~Log() { open = false; }
  void write() {
    if (!open)
      std::abort();
  }
} log;

struct Pool {
  ~Pool() { log.write(); } // HERE
};

void connect() { static Pool pool; }
