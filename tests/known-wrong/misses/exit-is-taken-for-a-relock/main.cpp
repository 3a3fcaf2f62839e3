// rule: exit-wait
// fails: hang
// A job exits with the pool's lock held. The static pool's destructor then gives up before it would lock again, and
// destroys the condition variable on which the paused main thread waits. The fix leaves by _Exit.
#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <unistd.h>

struct Pool {
  std::mutex queue_lock, pause_lock;
  std::condition_variable resumed; // HERE
  std::atomic<int> open_jobs{0};
  bool paused = true;

  void pause() {
    std::unique_lock<std::mutex> guard(pause_lock);
    resumed.wait(guard, [this] { return !paused; }); // HERE
  }
  void stop() {
    std::lock_guard<std::mutex> pausing(pause_lock), queueing(queue_lock);
    paused = false;
    resumed.notify_all();
  }
  ~Pool() {
    if (queue_lock.try_lock())
      queue_lock.unlock();
    else if (open_jobs != 0)
      return;
    stop();
  }
};

static Pool pool;

static void run_job() {
  usleep(200000);
  std::lock_guard<std::mutex> guard(pool.queue_lock);
#ifdef FIXED
  std::_Exit(0);
#else
  std::exit(0);
#endif
}

int main() {
  ++pool.open_jobs;
  std::thread(run_job).detach();
  pool.pause();
}
