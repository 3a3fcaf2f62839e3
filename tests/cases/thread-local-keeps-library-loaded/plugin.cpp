// rule: loader-deadlock
// fails: never
// The thread has used its thread_local since its start, so dlclose unloads nothing and the join comes at exit.
#include <semaphore.h>
#include <thread>
#include <unistd.h>

namespace {
struct Line {
  int length = 0;
  ~Line() { length = 0; }
};

void log_line() {
  thread_local Line line;
  line.length++;
}

class Logger {
public:
  Logger() {
    sem_init(&stopping_, 0, 0);
    thread_ = std::thread([this] {
      log_line();
      sem_wait(&stopping_);
      log_line();
    });
  }
  ~Logger() {
    sem_post(&stopping_);
    thread_.join();
  }

private:
  sem_t stopping_;
  std::thread thread_;
};
} // namespace

extern "C" void plugin_run() {
  static Logger logger;
  usleep(100000);
}
