// rule: joinable-thread
// fails: crash
// open() starts the thread and fails before it sets the flag that the destructor tests. The fix sets the flag with the
// start, so that it is true exactly while the thread is joinable.
#include <thread>
#include <unistd.h>

class Link {
public:
  bool open(const char *device) {
    reader_ = std::thread([] {});
#ifdef FIXED
    is_open_ = true;
#endif
    if (access(device, R_OK) != 0)
      return false;
    is_open_ = true;
    return true;
  }
  ~Link() {
    if (is_open_) // HERE
      reader_.join();
  }

private:
  bool is_open_ = false;
  std::thread reader_;
};

int main() {
  Link link;
  return link.open("/no/such/device");
}
