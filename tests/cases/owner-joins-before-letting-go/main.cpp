// rule: join-deadlock
// fails: crash
// The thread is passed a shared pointer to the object whose destructor joins it. The fix's owner joins before it lets go.
#include <memory>
#include <semaphore.h>
#include <thread>

static sem_t released, destroyed;

struct Link {
  ~Link() {
    close();
    sem_post(&destroyed);
  }
  void close() {
    if (thread.joinable())
      thread.join(); // HERE
  }
  void serve() { sem_wait(&released); }
  std::thread thread;
};

static void pump(std::shared_ptr<Link> link) { link->serve(); }

int main() {
  sem_init(&released, 0, 0);
  sem_init(&destroyed, 0, 0);
  auto link = std::make_shared<Link>();
  link->thread = std::thread(pump, link);
#ifdef FIXED
  sem_post(&released);
  link->close();
#endif
  link.reset();
  sem_post(&released);
  sem_wait(&destroyed);
}
