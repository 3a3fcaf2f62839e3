// rule: joinable-thread
// fails: crash
// A callee in another file throws while a vector of workers runs. The fix is a guard that joins them.
#include <stdexcept>
#include <thread>
#include <vector>

int parse_count(const char *text);

struct JoinAll {
  std::vector<std::thread> &threads;
  ~JoinAll() {
    for (auto &thread : threads)
      if (thread.joinable())
        thread.join();
  }
};

static int run(const char *text) {
  std::vector<std::thread> workers;
#ifdef FIXED
  JoinAll guard{workers};
#endif
  for (int i = 0; i < 2; i++)
    workers.emplace_back([] {});
  int count = parse_count(text); // HERE
  for (size_t i = 0; i < workers.size(); i++)
    workers[i].join();
  return count;
}

int main(int, char **argv) {
  try {
    return run(argv[0]);
  } catch (const std::exception &) {
  }
}
