// rule: thread-at-exit
// fails: never
// Workers use a static vector, but the pool that is built after it, and so destroyed before it, joins them all.
#include <atomic>
#include <thread>
#include <vector>

static std::vector<int> weights(64, 1);

class Pool {
public:
  void grow() {
    workers.emplace_back([this] {
      while (!stopping)
        total += weights[7];
    });
  }

  ~Pool() {
    stopping = true;
    for (std::thread &worker : workers)
      worker.join();
  }

private:
  std::atomic<bool> stopping{false};
  std::atomic<long> total{0};
  std::vector<std::thread> workers;
};

static Pool pool;

int main() {
  pool.grow();
  pool.grow();
  return 0;
}
