// rule: driver-after-exit
// fails: never
// flags: -isystem vendor
// The handler frees after the runtime's teardown, through a wrapper that returns the status, and allows for it.
#include <cuda_runtime.h>
#include <stdlib.h>

static void *arena;

static cudaError_t device_release(void *memory) { return cudaFree(memory); }

static void close_arena(void) {
  cudaError_t status = device_release(arena);
  if (status == cudaErrorCudartUnloading)
    return;
  if (status != cudaSuccess)
    abort();
}

int main(void) {
  atexit(close_arena);
  return cudaMalloc(&arena, 4096);
}
