// rule: thread-at-exit
// fails: crash
// A static vector collects threads that nothing joins. The fix joins them in an exit handler.
#include <cstdlib>
#include <thread>
#include <vector>

static std::vector<std::thread> jobs; // HERE

static void submit() { jobs.emplace_back([] {}); }

int main() {
#ifdef FIXED
  std::atexit([] {
    for (auto &job : jobs)
      job.join();
  });
#endif
  submit();
}
