// rule: driver-after-exit
// fails: crash
// flags: -isystem vendor
// A static unique_ptr's deleter frees device memory and asserts success. The fix leaves the memory for the driver to
// reclaim, by never destroying the pointer.
#include <cassert>
#include <cuda_runtime.h>
#include <memory>

struct DeviceDelete {
  void operator()(float *memory) const {
    cudaError_t status = cudaFree(memory); // HERE
    assert(status == cudaSuccess);
  }
};
using DeviceArray = std::unique_ptr<float, DeviceDelete>;

#ifdef FIXED
static DeviceArray &weights = *new DeviceArray;
#else
static DeviceArray weights;
#endif

int main() {
  void *memory;
  if (cudaMalloc(&memory, 1024) != cudaSuccess)
    return 1;
  weights.reset(static_cast<float *>(memory));
  return 0;
}
