#include "journal.hpp"
#include <atomic>
#include <pthread.h>
#include <unistd.h>

static std::atomic<bool> stopping;

static void *beat(void *) {
  while (!stopping) {
    journal().note('.'); // HERE
    usleep(5000);
  }
  return nullptr;
}

int main() {
  journal().note('[');
  pthread_t heart;
  pthread_create(&heart, nullptr, beat, nullptr); // HERE
#ifdef FIXED
  stopping = true;
  pthread_join(heart, nullptr);
#endif
  return 0;
}
