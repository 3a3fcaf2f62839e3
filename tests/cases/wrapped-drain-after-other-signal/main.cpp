// rule: exit-wait
// fails: hang
// One wrapper class serves for two conditions. The worker signals the first before its task, which exits, and the static
// crew's destructor waits on the second. The fix waits only if every thread is idle.
#include <cstdlib>
#include <pthread.h>
#include <unistd.h>

struct Signal {
  explicit Signal(pthread_mutex_t &own) : mutex(&own) {}
  ~Signal() { pthread_cond_destroy(&condition); }
  void wait() { pthread_cond_wait(&condition, mutex); }
  void fire() { pthread_cond_broadcast(&condition); }
  pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  pthread_mutex_t *mutex;
};

struct Crew {
  ~Crew() {
#ifdef FIXED
    if (idle == total)
#endif
      await_all();
  }

  void await_all() {
    pthread_mutex_lock(&mutex);
    while (total > 0)
      ended.wait(); // HERE
    pthread_mutex_unlock(&mutex);
  }

  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  Signal taken{mutex}, ended{mutex};
  int total = 1, idle = 1;
};

static Crew crew;

static void task() {
  if (!std::getenv("TASK_INPUT"))
    std::exit(0); // HERE
}

static void *work(void *) {
  pthread_mutex_lock(&crew.mutex);
  --crew.idle;
  crew.taken.fire();
  pthread_mutex_unlock(&crew.mutex);
  task();
  pthread_mutex_lock(&crew.mutex);
  --crew.total;
  crew.ended.fire();
  pthread_mutex_unlock(&crew.mutex);
  return nullptr;
}

int main() {
  pthread_t worker;
  pthread_create(&worker, nullptr, work, nullptr);
  for (;;)
    pause();
}
