// rule: join-deadlock
// fails: never
// Threads of one routine join each other and never themselves: through a link, by their index, as a local of the same
// class, and by the number that each is given.
#include <thread>
#include <vector>

struct Stage {
  void start() {
    thread = std::thread([this] { run(); });
  }
  void stop() {
    if (thread.joinable())
      thread.join();
  }
  void run() {
    if (before)
      before->stop();
    if (depth > 0) {
      Stage inner;
      inner.depth = depth - 1;
      inner.start();
      inner.stop();
    }
  }
  Stage *before = nullptr;
  int depth = 0;
  std::thread thread;
};

static std::thread relay[3];

static void run_leg(int leg) {
  for (int i = leg - 1; i >= 0 && i == leg - 1; i--)
    relay[i].join();
}

struct Pair {
  void run(int role) {
    if (role % 2)
      first.join();
  }
  void go() {
    first = std::thread(&Pair::run, this, 0);
    second = std::thread(&Pair::run, this, 1);
    second.join();
  }
  std::thread first, second;
};

int main() {
  Stage first, second;
  second.before = &first;
  second.depth = 2;
  first.start();
  second.start();
  second.stop();
  for (int i = 0; i < 3; i++)
    relay[i] = std::thread(run_leg, i);
  relay[2].join();
  Pair().go();
}
