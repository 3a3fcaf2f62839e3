// rule: driver-after-exit
// fails: crash
// flags: -isystem vendor
// The runtime registers its teardown on first use, after the static pool was built, so it is gone when the pool's
// destructor frees. The check macro aborts. The fix accepts the unloading status.
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>
#include <vector>

#ifdef FIXED
#define IS_FINE(status) ((status) == cudaSuccess || (status) == cudaErrorCudartUnloading)
#else
#define IS_FINE(status) ((status) == cudaSuccess)
#endif

#define CHECK(call)                                                                                                    \
  do {                                                                                                                 \
    cudaError_t status = (call);                                                                                       \
    if (!IS_FINE(status)) {                                                                                            \
      std::fprintf(stderr, "%s\n", cudaGetErrorString(status));                                                        \
      std::abort();                                                                                                    \
    }                                                                                                                  \
  } while (0)

class Pool {
public:
  void *take(size_t bytes) {
    void *block;
    CHECK(cudaMalloc(&block, bytes));
    blocks.push_back(block);
    return block;
  }

  ~Pool() {
    for (void *block : blocks)
      CHECK(cudaFree(block)); // HERE
  }

private:
  std::vector<void *> blocks;
};

static Pool pool;

int main() { return pool.take(64) ? 0 : 1; }
