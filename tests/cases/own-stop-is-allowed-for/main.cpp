// rule: join-deadlock
// fails: never
// Four threads call their own stop(), and each has its way round the join: a thread_local, a catch clause, a setting of the
// object, and a flag that it has cleared.
#include <atomic>
#include <semaphore.h>
#include <system_error>
#include <thread>

static sem_t go, done;
static thread_local bool is_worker;

static void become_worker() { is_worker = true; }

struct Marked {
  void run() {
    become_worker();
    sem_wait(&go);
    stop();
    sem_post(&done);
  }
  void stop() {
    if (!is_worker)
      thread.join();
  }
  std::thread thread;
};

struct Catching {
  void run() {
    sem_wait(&go);
    stop();
    sem_post(&done);
  }
  void stop() {
    try {
      thread.join();
    } catch (const std::system_error &) {
    }
  }
  std::thread thread;
};

struct Configured {
  explicit Configured(bool waits) : waits(waits) {}
  void run() {
    sem_wait(&go);
    stop();
    sem_post(&done);
  }
  void stop() {
    if (waits)
      thread.join();
  }
  bool waits;
  std::thread thread;
};

struct Flagged {
  void run() {
    sem_wait(&go);
    running = false;
    stop();
    sem_post(&done);
  }
  void stop() {
    if (running.exchange(false))
      thread.join();
  }
  std::atomic<bool> running{true};
  std::thread thread;
};

int main() {
  sem_init(&go, 0, 0);
  sem_init(&done, 0, 0);
  Marked marked;
  Catching catching;
  Configured configured(false);
  Flagged flagged;
  marked.thread = std::thread(&Marked::run, &marked);
  catching.thread = std::thread(&Catching::run, &catching);
  configured.thread = std::thread(&Configured::run, &configured);
  flagged.thread = std::thread(&Flagged::run, &flagged);
  for (int i = 0; i < 4; i++)
    sem_post(&go);
  for (int i = 0; i < 4; i++)
    sem_wait(&done);
  marked.stop();
  catching.stop();
  configured.thread.join();
  flagged.thread.join();
}
