// rule: join-deadlock
// fails: crash
// A session's error callback stops the reader whose thread runs it. The fix stops the session's other reader instead.
#include <functional>
#include <semaphore.h>
#include <thread>
#include <unistd.h>

static sem_t go, done;

class Reader {
public:
  ~Reader() { stop(); }
  void on_error(std::function<void(int)> callback) { on_error_ = std::move(callback); }
  void start() { thread_ = std::thread(&Reader::run, this); }
  void stop() {
    if (thread_.joinable())
      thread_.join(); // HERE
  }

private:
  void run() {
    char byte;
    if (!on_error_)
      return;
    sem_wait(&go);
    if (read(-1, &byte, 1) < 0)
      on_error_(1);
    sem_post(&done);
  }
  std::function<void(int)> on_error_;
  std::thread thread_;
};

class Session {
public:
  Session() {
#ifdef FIXED
    control_.on_error([this](int) { data_.stop(); });
#else
    control_.on_error([this](int) { control_.stop(); }); // HERE
#endif
  }
  void open() {
    data_.start();
    control_.start();
  }

private:
  Reader data_, control_;
};

int main() {
  sem_init(&go, 0, 0);
  sem_init(&done, 0, 0);
  Session session;
  session.open();
  sem_post(&go);
  sem_wait(&done);
}
