#include <mutex>
#include <pthread.h>

#ifdef FIXED
using Mutex = std::mutex;
#else
class Mutex {
public:
  Mutex() : inside(new pthread_mutex_t) { pthread_mutex_init(inside, nullptr); }
  void lock() { pthread_mutex_lock(inside); }
  void unlock() { pthread_mutex_unlock(inside); }

private:
  pthread_mutex_t *inside;
};
#endif

static Mutex guard;
static int last;

int next_id() {
  std::unique_lock<Mutex> hold(guard); // HERE
  return ++last;
}
