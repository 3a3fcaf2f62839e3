// rule: driver-after-exit
// fails: status
// flags: -isystem vendor
// A destructor function runs after every atexit handler, the runtime's included, and hands the status to a checker in
// another file. The fix teaches the checker the unloading status.
#include <cuda_runtime.h>

void require(cudaError_t status, const char *what);

static void *scratch;

__attribute__((destructor)) static void release_scratch(void) {
  require(cudaFree(scratch), "cudaFree"); // HERE
}

int main(void) {
  require(cudaMalloc(&scratch, 256), "cudaMalloc");
  return 0;
}
