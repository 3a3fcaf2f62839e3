// rule: join-deadlock
// fails: crash
// A job deletes itself when it is done, and its destructor joins the thread that does so. The fix detaches first.
#include <semaphore.h>
#include <thread>

static sem_t go, done;

class Task {
public:
  virtual ~Task() {
    if (thread_.joinable())
      thread_.join(); // HERE
  }
  void start() {
    thread_ = std::thread([this] {
      sem_wait(&go);
      run();
      sem_post(&done);
    });
  }

protected:
  virtual void run() = 0;
  std::thread thread_;
};

class Upload : public Task {
  void run() override {
#ifdef FIXED
    thread_.detach();
#endif
    delete this; // HERE
  }
};

class Idle : public Task {
  void run() override {}
};

int main() {
  sem_init(&go, 0, 0);
  sem_init(&done, 0, 0);
  Idle idle;
  idle.start();
  (new Upload)->start();
  for (int i = 0; i < 2; i++)
    sem_post(&go);
  for (int i = 0; i < 2; i++)
    sem_wait(&done);
}
