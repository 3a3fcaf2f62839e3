// rule: driver-after-exit
// fails: crash
// The handler lets the "unloading" status of one call pass, and aborts on that of the next. The fix returns on the first.
#include <stdlib.h>

int cudaGetDevice(int *device);
int cudaFree(void *memory);

static int device;

static void release(void) {
  int status = cudaGetDevice(&device);
#ifdef FIXED
  if (status == 4)
    return;
#endif
  if (status != 0 && status != 4)
    abort();
  if (cudaFree(NULL) != 0) // HERE
    abort();
}

int main(void) {
  atexit(release);
  return cudaGetDevice(&device);
}
