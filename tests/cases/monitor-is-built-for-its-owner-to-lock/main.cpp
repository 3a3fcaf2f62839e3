// rule: self-deadlock
// fails: hang
// A monitor locks itself round a wait, unless it was built for its owner to lock. This owner locks it.
#include <pthread.h>

class Monitor {
public:
  explicit Monitor(int locks_itself) : locks_itself_(locks_itself) {}
  void lock() { pthread_mutex_lock(&mutex_); }
  void unlock() { pthread_mutex_unlock(&mutex_); }
  void wait() {
    if (locks_itself_)
      lock();
    pthread_cond_wait(&changed_, &mutex_);
    if (locks_itself_)
      unlock();
  }
  void wake() {
    if (locks_itself_)
      lock(); // HERE
    pthread_cond_signal(&changed_);
    if (locks_itself_)
      unlock();
  }

private:
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t changed_ = PTHREAD_COND_INITIALIZER;
  int locks_itself_;
};

struct Reply {
#ifdef FIXED
  Monitor monitor{0};
#else
  Monitor monitor{1};
#endif
  bool has_come = false;
  void deliver();
  void await();
};

void Reply::deliver() {
  monitor.lock(); // HERE
  has_come = true;
  monitor.wake(); // HERE
  monitor.unlock();
}

void Reply::await() {
  monitor.lock();
  while (!has_come)
    monitor.wait();
  monitor.unlock();
}

int main() {
  Reply reply;
  reply.deliver();
}
