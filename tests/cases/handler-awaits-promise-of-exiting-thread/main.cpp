// rule: exit-wait
// fails: hang
// A static's destructor waits for a future whose promise the exiting thread was to keep. The fix waits for a while only.
#include <chrono>
#include <cstdlib>
#include <future>
#include <thread>
#include <unistd.h>

struct Upload {
  Upload() : finished(promise.get_future()) {}

  ~Upload() {
#ifdef FIXED
    finished.wait_for(std::chrono::milliseconds(10));
#else
    finished.wait(); // HERE
#endif
  }

  void send() {
    if (!std::getenv("UPLOAD_TARGET"))
      std::exit(0); // HERE
    promise.set_value();
  }

  std::promise<void> promise;
  std::future<void> finished;
};

static Upload upload;

int main() {
  std::thread([] { upload.send(); }).detach();
  for (;;)
    pause();
}
