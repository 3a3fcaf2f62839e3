#include <cstdlib>

#ifndef FIXED
static const bool is_parallel = !std::getenv("RUN_SERIALLY");
#endif

int worker_count() {
#ifdef FIXED
  static const bool is_parallel = !std::getenv("RUN_SERIALLY");
#endif
  if (is_parallel) // HERE
    return 4;
  return 1;
}
