// rule: joinable-thread
// fails: crash
// The thread is destroyed before the catch clause runs. The fix declares it outside, and joins after the clause.
#include <string>
#include <thread>

int main(int, char **argv) {
#ifdef FIXED
  std::thread warm_up([] {});
#endif
  try {
#ifndef FIXED
    std::thread warm_up([] {});
#endif
    std::stoi(argv[0]); // HERE
#ifndef FIXED
    warm_up.join();
#endif
  } catch (const std::exception &) {
  }
#ifdef FIXED
  warm_up.join();
#endif
}
