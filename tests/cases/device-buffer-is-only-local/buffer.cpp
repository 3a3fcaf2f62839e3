// rule: driver-after-exit
// fails: never
// flags: -isystem vendor
// The destructor that frees device memory runs only for locals. The exit handler asks the runtime for an error's text,
// which needs no live runtime.
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

static cudaError_t last_status;

struct Buffer {
  void *memory;
  explicit Buffer(size_t bytes) { last_status = cudaMalloc(&memory, bytes); }
  ~Buffer() {
    if (cudaFree(memory) != cudaSuccess)
      std::abort();
  }
};

static void summarise() { std::puts(cudaGetErrorString(last_status)); }

int main() {
  std::atexit(summarise);
  Buffer input(64), output(64);
  return 0;
}
