// rule: driver-after-exit
// fails: crash
// The checker's switch has a case for the "unloading" status, which prints its own message and then aborts like the others.
// The fix returns from that case.
#include <stdio.h>
#include <stdlib.h>

int cudaGetDevice(int *device);
int cudaFree(void *memory);

static void check(int status) {
  switch (status) {
  case 0:
    return;
  case 4:
    puts("the driver is shutting down");
#ifdef FIXED
    return;
#else
    break;
#endif
  default:
    puts("the driver failed");
  }
  abort();
}

static void release(void) { check(cudaFree(NULL)); } // HERE

int main(void) {
  int device;
  atexit(release);
  return cudaGetDevice(&device);
}
