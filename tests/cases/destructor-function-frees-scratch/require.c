#include <cuda_runtime.h>
#include <stdio.h>
#include <unistd.h>

void require(cudaError_t status, const char *what) {
  switch (status) {
  case cudaSuccess:
#ifdef FIXED
  case cudaErrorCudartUnloading:
#endif
    return;
  default:
    fprintf(stderr, "%s: %s\n", what, cudaGetErrorString(status));
    _exit(3);
  }
}
