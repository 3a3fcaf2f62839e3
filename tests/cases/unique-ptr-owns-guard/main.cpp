// rule: self-deadlock
// fails: hang
// A guard lives on the heap, owned by a unique_ptr, and is still there when a locking function is called. The fix
// resets the pointer first.
#include <memory>
#include <mutex>

static std::mutex cacheMutex;
static int entries;

static int count() {
  std::lock_guard<std::mutex> lock(cacheMutex);
  return entries;
}

static int add() {
  auto guard = std::make_unique<std::lock_guard<std::mutex>>(cacheMutex);
  entries++;
#ifdef FIXED
  guard.reset();
#endif
  return count(); // HERE
}

static void clear() {
  std::unique_ptr<std::unique_lock<std::mutex>> guard(new std::unique_lock<std::mutex>(cacheMutex));
  entries = 0;
}

int main() {
  clear();
  return add() - count();
}
