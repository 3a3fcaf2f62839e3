// rule: throwing-c-api
// fails: crash
// A pthread's start routine calls a compiler that throws. The try block round the join is on the wrong thread.
#include <exception>
#include <pthread.h>

void compile_kernel(const char *source);

static void *work(void *source) {
#ifdef FIXED
  try {
    compile_kernel(static_cast<const char *>(source));
  } catch (const std::exception &) {
    return source;
  }
#else
  compile_kernel(static_cast<const char *>(source)); // HERE
#endif
  return nullptr;
}

int main() {
  char source[] = "";
  try {
    pthread_t worker;
    pthread_create(&worker, nullptr, work, source);
    pthread_join(worker, nullptr);
  } catch (...) {
  }
  return 0;
}
