#include <cuda_runtime.h>
#include <stdlib.h>

static int started, unloading;

static void unload(void) { unloading = 1; }

cudaError_t cudaMalloc(void **memory, size_t bytes) {
  if (!started++)
    atexit(unload);
  *memory = malloc(bytes);
  return cudaSuccess;
}

cudaError_t cudaFree(void *memory) {
  if (unloading)
    return cudaErrorCudartUnloading;
  free(memory);
  return cudaSuccess;
}

const char *cudaGetErrorString(cudaError_t status) { return status ? "driver shutting down" : "no error"; }
