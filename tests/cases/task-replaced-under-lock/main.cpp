// rule: join-deadlock
// fails: hang
// Assigning over the future of std::async waits for its task, which is waiting for the lock.
#include <future>
#include <mutex>

static std::mutex mutex;
static int saves;

static void save() {
    std::lock_guard<std::mutex> hold(mutex);
    saves++;
}

int main() {
    std::unique_lock<std::mutex> hold(mutex);
    std::future<void> saving = std::async(std::launch::async, save);
#ifdef FIXED
    hold.unlock();
#endif
    saving = std::future<void>(); // HERE
}
