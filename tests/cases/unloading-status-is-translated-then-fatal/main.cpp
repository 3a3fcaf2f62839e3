// rule: driver-after-exit
// fails: crash
// A wrapper translates the "unloading" status into a code of its own, on which its caller aborts. The fix asks a predicate.
#include <cstdlib>

extern "C" int cudaGetDevice(int *device);
extern "C" int cudaFree(void *memory);

enum class Error { none, no_memory, shut_down, other };

static Error translate(int status) {
  if (status == 0)
    return Error::none;
  if (status == 4)
    return Error::shut_down;
  return status == 2 ? Error::no_memory : Error::other;
}

static Error release(void *memory) { return translate(cudaFree(memory)); } // HERE

static bool is_fine(const Error &error) {
#ifdef FIXED
  return error == Error::none || error == Error::shut_down;
#else
  return error == Error::none;
#endif
}

static void require(Error error) {
  if (!is_fine(error))
    std::abort();
}

static struct Arena {
  ~Arena() { require(release(nullptr)); }
} arena;

int main() {
  int device;
  return cudaGetDevice(&device);
}
