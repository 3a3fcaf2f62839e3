// rule: exit-deadlock
// fails: hang
// A channel is built under the table's lock by a constructor that it inherits, and that one exits on a bad port. The
// fix builds it before locking.
#include <cstdlib>
#include <mutex>

static std::mutex tableMutex;
static int openPorts;

struct Endpoint {
  explicit Endpoint(int number) : port(number) {
    if (number < 1024) std::exit(1);
  }
  int port;
};

struct Channel : Endpoint {
  using Endpoint::Endpoint;
};

static void open(int port) {
#ifdef FIXED
  Channel channel(port);
  std::lock_guard<std::mutex> lock(tableMutex);
#else
  std::lock_guard<std::mutex> lock(tableMutex);
  Channel channel(port); // HERE
#endif
  openPorts += channel.port != 0;
}

static void closeAll() {
  std::lock_guard<std::mutex> lock(tableMutex);
  std::_Exit(openPorts);
}

int main(int argc, char **) {
  std::atexit(closeAll);
  open(argc);
}
