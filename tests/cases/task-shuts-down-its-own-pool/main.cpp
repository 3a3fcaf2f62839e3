// rule: join-deadlock
// fails: crash
// A task shuts down the pool that runs it, which joins each worker. The fix's task runs in another pool.
#include <deque>
#include <functional>
#include <mutex>
#include <semaphore.h>
#include <thread>
#include <vector>

class Pool {
public:
  explicit Pool(int size) {
    sem_init(&ready_, 0, 0);
    for (int i = 0; i < size; i++)
      workers_.emplace_back([this] { work(); });
  }
  void submit(std::function<void()> task) {
    std::lock_guard<std::mutex> hold(mutex_);
    tasks_.push_back(std::move(task));
    sem_post(&ready_);
  }
  void shut_down() {
    for (size_t i = 0; i < workers_.size(); i++)
      sem_post(&ready_);
    for (std::thread &worker : workers_)
      if (worker.joinable())
        worker.join(); // HERE
  }

private:
  void work() {
    for (;;) {
      sem_wait(&ready_);
      std::unique_lock<std::mutex> hold(mutex_);
      if (tasks_.empty())
        return;
      std::function<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      hold.unlock();
      task();
    }
  }
  sem_t ready_;
  std::mutex mutex_;
  std::deque<std::function<void()>> tasks_;
  std::vector<std::thread> workers_;
};

static sem_t done;

int main() {
  sem_init(&done, 0, 0);
  Pool pool(2), supervisor(1);
  auto finish = [&] {
    pool.shut_down(); // HERE
    sem_post(&done);
  };
#ifdef FIXED
  supervisor.submit(finish);
#else
  pool.submit(finish);
#endif
  sem_wait(&done);
  supervisor.shut_down();
}
