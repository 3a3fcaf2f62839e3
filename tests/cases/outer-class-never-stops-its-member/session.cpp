// rule: joinable-thread
// fails: crash
// One owner of a Ticker stops it. The other, whose objects the host makes, does not. The fix gives that one a destructor.
#include <thread>

class Ticker { // HERE
public:
  void start() { thread_ = std::thread([] {}); }
  void stop() { thread_.join(); }

private:
  std::thread thread_; // HERE
};

struct Session {
  Session() { ticker.start(); }
#ifdef FIXED
  ~Session() { ticker.stop(); }
#endif
  Ticker ticker;
};

Session *open_session() { return new Session; }
void close_session(Session *session) { delete session; }

void tick_once() {
  Ticker ticker;
  ticker.start();
  ticker.stop();
}
