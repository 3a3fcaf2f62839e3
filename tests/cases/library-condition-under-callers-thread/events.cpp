// rule: exit-wait
// fails: hang
// A thread of the application sleeps in a library's call, on the library's static condition variable. The fix wakes it
// from a static that is destroyed first.
#include <condition_variable>
#include <mutex>

static std::mutex lock;
static std::condition_variable arrived; // HERE
static int events, sleepers;
static bool closed;

#ifdef FIXED
static struct Closer {
  ~Closer() {
    std::lock_guard<std::mutex> guard(lock);
    closed = true;
    arrived.notify_all();
  }
} closer;
#endif

bool next_event() {
  std::unique_lock<std::mutex> guard(lock);
  sleepers++;
  while (!events && !closed)
    arrived.wait(guard); // HERE
  sleepers--;
  return events && events--;
}

void add_event() {
  std::lock_guard<std::mutex> guard(lock);
  events++;
  arrived.notify_one();
}

bool has_sleeper() {
  std::lock_guard<std::mutex> guard(lock);
  return sleepers;
}
