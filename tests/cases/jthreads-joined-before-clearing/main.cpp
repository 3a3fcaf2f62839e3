// rule: join-deadlock
// fails: never
// flags: -std=c++20
// The threads have been joined by the time that their vector is cleared under the lock.
#include <mutex>
#include <thread>
#include <vector>

static std::mutex mutex;
static std::vector<std::jthread> workers;
static int finished;

static void work() {
    std::lock_guard<std::mutex> hold(mutex);
    finished++;
}

int main() {
    workers.emplace_back(work);
    for (std::jthread &worker : workers)
        worker.join();
    std::lock_guard<std::mutex> hold(mutex);
    workers.clear();
}
