// rule: join-deadlock
// fails: crash
// Two owners share a base class that runs a thread. The oven's thread exits, and the exit handler joins the clock's.
// The bug joins the oven's, which is the thread that runs the handler.
#include <stdlib.h>
#include <thread>
#include <unistd.h>

struct Runner {
  std::thread thread;
  void finish() { thread.join(); }
};

struct Clock : Runner {
  void start() {
    thread = std::thread([] {});
  }
};

struct Oven : Runner {
  void start() {
    thread = std::thread([] {
      usleep(200000);
      exit(0); // HERE
    });
  }
};

static Clock *wall_clock;
static Oven *oven;

static void close_kitchen() {
#ifdef FIXED
  wall_clock->finish();
#else
  oven->finish(); // HERE
#endif
}

int main() {
  wall_clock = new Clock;
  oven = new Oven;
  atexit(close_kitchen);
  wall_clock->start();
  oven->start();
  pause();
}
