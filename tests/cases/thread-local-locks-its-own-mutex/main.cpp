// rule: join-deadlock
// fails: never
// The joiner holds the mutex of its own thread_local, and the joined thread's destructor takes that of another.
#include <mutex>
#include <thread>

struct Buffer {
  ~Buffer() { std::lock_guard<std::mutex> hold(mutex); }
  std::mutex mutex;
  int size = 0;
};
static thread_local Buffer buffer;

int main() {
  std::lock_guard<std::mutex> hold(buffer.mutex);
  std::thread([] { buffer.size++; }).join();
}
