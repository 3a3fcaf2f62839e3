// rule: join-deadlock
// fails: hang
// All of a manager's locks are of one wrapper class. The joined thread takes the lock of the tasks, which is not the one
// that stop holds. In the bug it takes that one too.
#include <pthread.h>
#include <unistd.h>

class Mutex {
public:
  void lock() { pthread_mutex_lock(&raw_); }
  void unlock() { pthread_mutex_unlock(&raw_); }

private:
  pthread_mutex_t raw_ = PTHREAD_MUTEX_INITIALIZER;
};

struct Manager {
  Mutex control, tasks;
  pthread_t thread;
  int failures = 0;
  void restart() {
    control.lock(); // HERE
    control.unlock();
  }
  void run();
  void stop();
};

void Manager::run() {
  usleep(50000);
  tasks.lock();
  tasks.unlock();
#ifdef FIXED
  if (failures == 3) // nothing counts them yet
#endif
    restart();
}

static void *run_manager(void *manager) {
  static_cast<Manager *>(manager)->run();
  return nullptr;
}

void Manager::stop() {
  control.lock();
  pthread_join(thread, nullptr); // HERE
  control.unlock();
}

int main() {
  Manager manager;
  pthread_create(&manager.thread, nullptr, run_manager, &manager);
  manager.stop();
}
