// rule: loader-deadlock
// fails: hang
// The thread's farewell is its first use of a thread_local with a destructor, which it registers with the loader. The
// fix makes the object an ordinary local.
#include <semaphore.h>
#include <thread>

namespace {
struct Line {
  int length = 0;
  ~Line() { length = 0; }
};

void log_line() {
#ifdef FIXED
  Line line;
#else
  thread_local Line line;
#endif
  line.length++;
}

class Logger {
public:
  Logger() {
    sem_init(&stopping_, 0, 0);
    thread_ = std::thread([this] {
      sem_wait(&stopping_);
      log_line();
    });
  }
  ~Logger() {
    sem_post(&stopping_);
    thread_.join(); // HERE
  }

private:
  sem_t stopping_;
  std::thread thread_;
};
} // namespace

extern "C" void plugin_run() {
  static Logger logger;
}
