// rule: exit-wait
// fails: hang
// A thread holds a connection's mutex while a helper receives. The static connection's destructor takes that mutex. The fix
// receives first, and locks only to store the result.
#include <atomic>
#include <mutex>
#include <sys/socket.h>
#include <thread>

static std::atomic<bool> receiving;

static char next_byte(int socket) {
  char byte = 0;
  receiving = true;
  recv(socket, &byte, 1, 0); // HERE
  return byte;
}

struct Connection {
  ~Connection() {
    std::lock_guard<std::mutex> guard(mutex); // HERE
    last = 0;
  }

  void receive() {
#ifdef FIXED
    char byte = next_byte(ends[0]);
    std::lock_guard<std::mutex> guard(mutex);
    last = byte;
#else
    std::lock_guard<std::mutex> guard(mutex);
    last = next_byte(ends[0]);
#endif
  }

  std::mutex mutex;
  int ends[2];
  char last;
};

static Connection connection;

int main() {
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, connection.ends) != 0)
    return 1;
  std::thread([] { connection.receive(); }).detach();
  while (!receiving)
    std::this_thread::yield();
}
