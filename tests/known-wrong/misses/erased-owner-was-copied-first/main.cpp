// rule: self-deadlock
// fails: hang
// A link's destructor takes the pool's lock. The fix keeps a copy of the owner until it has unlocked.
#include <memory>
#include <mutex>
#include <set>

static std::mutex pool_lock;

struct Link {
  ~Link() { std::lock_guard<std::mutex> guard(pool_lock); } // HERE
};

static std::set<std::shared_ptr<Link>> idle;

static void take_one() {
  std::shared_ptr<Link> link;
  std::lock_guard<std::mutex> guard(pool_lock);
#ifdef FIXED
  link = *idle.begin();
#endif
  idle.erase(idle.begin()); // HERE
}

int main() {
  idle.insert(std::make_shared<Link>());
  take_one();
}
