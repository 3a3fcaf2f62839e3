// rule: thread-at-exit
// fails: crash
// A detached sampler counts into a static, and the exit handler tells it to stop but does not wait. The fix waits for
// its signal.
#include <atomic>
#include <cstdlib>
#include <semaphore.h>
#include <thread>
#include <unistd.h>

static struct Samples {
  ~Samples() {
    delete count;
    count = nullptr;
    usleep(900000);
  }
  int *volatile count = new int(0);
} samples;

static std::atomic<bool> mustStop;
static sem_t hasStopped;

static void sample() {
  do {
    usleep(300000);
    ++*samples.count; // HERE
  } while (!mustStop);
  sem_post(&hasStopped);
}

static void stopSampler() {
  mustStop = true;
#ifdef FIXED
  sem_wait(&hasStopped);
#endif
}

int main() {
  sem_init(&hasStopped, 0, 0);
  std::atexit(stopSampler);
  std::thread(sample).detach();
}
