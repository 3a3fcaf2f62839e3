// rule: joinable-thread
// fails: crash
// A failed round leaves the loop before it joins its array of threads. The fix joins them before the test.
#include <thread>
#include <unistd.h>

static void join_both(std::thread (&threads)[2]) {
  for (auto &thread : threads)
    thread.join();
}

int main() {
  for (int round = 0; round < 3; round++) {
    std::thread threads[2]; // HERE
    for (int i = 0; i < 2; i++)
      threads[i] = std::thread([] {}); // HERE
#ifdef FIXED
    join_both(threads);
#endif
    if (access("/no/such/file", R_OK) != 0) // HERE
      break;
#ifndef FIXED
    join_both(threads);
#endif
  }
}
