// rule: exit-wait
// fails: never
// flags: -std=c++20
// Statics join three threads at exit. One waits with a stop token, one reads a file, and main has closed the pipe that the
// third reads.
#include <condition_variable>
#include <fcntl.h>
#include <mutex>
#include <thread>
#include <unistd.h>

static std::mutex lock;
static std::condition_variable_any changed;
static int ends[2];
static std::jthread sleeper, loader, reader;

static void skip_all(int descriptor) {
  char byte;
  while (read(descriptor, &byte, 1) == 1) {
  }
}

int main() {
  if (pipe(ends) != 0)
    return 1;
  sleeper = std::jthread([](std::stop_token stop) {
    std::unique_lock<std::mutex> guard(lock);
    changed.wait(guard, stop, [] { return false; });
  });
  loader = std::jthread([] { skip_all(open("/dev/null", O_RDONLY)); });
  reader = std::jthread([] { skip_all(ends[0]); });
  close(ends[1]);
}
