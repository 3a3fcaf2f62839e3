// rule: join-deadlock
// fails: crash
// The thread's closure keeps its object alive, so the destructor runs on that thread and joins it. The fix detaches there.
#include <memory>
#include <semaphore.h>
#include <thread>

static sem_t released, destroyed;

class Connection : public std::enable_shared_from_this<Connection> {
public:
  ~Connection() {
#ifdef FIXED
    if (thread_.get_id() == std::this_thread::get_id())
      thread_.detach();
    else
#endif
      thread_.join(); // HERE
    sem_post(&destroyed);
  }
  void start() {
    auto self = shared_from_this();
    thread_ = std::thread([self] { self->serve(); });
  }

private:
  void serve() { sem_wait(&released); }
  std::thread thread_;
};

int main() {
  sem_init(&released, 0, 0);
  sem_init(&destroyed, 0, 0);
  auto connection = std::make_shared<Connection>();
  connection->start();
  connection.reset();
  sem_post(&released);
  sem_wait(&destroyed);
}
