// rule: unload-dangling
// fails: never
// The thread's only loop is over a few items, and it is over long before the unload.
#include <cstdio>
#include <thread>
#include <unistd.h>
#include <vector>

extern "C" void plugin_run() {
  std::thread([files = std::vector<FILE *>{stdout, stderr}] {
    for (FILE *file : files)
      std::fflush(file);
  }).detach();
  usleep(200000);
}
