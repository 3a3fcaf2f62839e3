// rule: exit-wait
// fails: hang
// A static client closes its socket and joins the thread that receives from it, which close does not wake. The fix shuts
// the socket down.
#include <atomic>
#include <sys/socket.h>
#include <thread>
#include <unistd.h>

class Client {
public:
  void connect(int socket) {
    socket_ = socket;
    receiver_ = std::thread([this] { receive(); });
  }

  ~Client() {
#ifdef FIXED
    shutdown(socket_, SHUT_RDWR);
#else
    close(socket_);
#endif
    if (receiver_.joinable())
      receiver_.join(); // HERE
  }

  std::atomic<bool> is_receiving{false};

private:
  void receive() {
    char byte;
    is_receiving = true;
    while (recv(socket_, &byte, 1, 0) > 0) { // HERE
    }
  }

  int socket_ = -1;
  std::thread receiver_;
};

static Client client;

int main() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
    return 1;
  client.connect(ends[0]);
  while (!client.is_receiving)
    std::this_thread::yield();
  usleep(300000);
}
