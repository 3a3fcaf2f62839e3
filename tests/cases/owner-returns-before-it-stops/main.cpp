// rule: joinable-thread
// fails: crash
// The class leaves the join to stop(), and one way out of its owner does not call that. In the fix, every way does.
#include <thread>
#include <unistd.h>

class Server {
public:
  void start() { thread_ = std::thread([] {}); }
  void stop() { thread_.join(); }

private:
  std::thread thread_;
};

int main() {
  Server server;
  server.start();
  if (access("/no/such/file", R_OK) != 0) {
#ifdef FIXED
    server.stop();
#endif
    return 0; // HERE
  }
  server.stop();
}
