// rule: lock-order
// fails: hang
// Two methods take an object's inner locks in opposite orders. The fix has both callers hold its outer lock.
#include <chrono>
#include <memory>
#include <mutex>
#include <thread>

using Guard = std::lock_guard<std::mutex>;

class Store {
 public:
  void add() {
    Guard outer(api_);
    addEntry();
  }

  void compact() {
#ifdef FIXED
    Guard outer(api_);
#endif
    rebuild();
  }

 private:
  static void work() { std::this_thread::sleep_for(std::chrono::milliseconds(200)); }

  void addEntry() {
    Guard first(index_);
    work();
    Guard second(data_); // HERE
  }

  void rebuild() {
    Guard first(data_);
    work();
    Guard second(index_); // HERE
  }

  std::mutex api_, index_, data_;
};

int main() {
  auto store = std::make_shared<Store>();
  std::thread writer([store] { store->add(); });
  store->compact();
  writer.join();
}
