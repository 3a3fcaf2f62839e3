// rule: unload-dangling
// fails: crash
// A class wraps a key, and a static of it lives in the plugin. The fix gives the class a destructor.
#include <pthread.h>

struct Counters {
  long calls = 0;
};

class PerThread {
public:
  PerThread() {
    pthread_key_create(&key_, [](void *counters) { delete static_cast<Counters *>(counters); }); // HERE
  }
#ifdef FIXED
  ~PerThread() { pthread_key_delete(key_); }
#endif
  Counters &get() {
    if (!pthread_getspecific(key_))
      pthread_setspecific(key_, new Counters);
    return *static_cast<Counters *>(pthread_getspecific(key_));
  }

private:
  pthread_key_t key_;
};

static PerThread counters;

extern "C" void plugin_run() { counters.get().calls++; }
