// rule: driver-after-exit
// fails: never
// One handler logs each failure but "unloading", one only logs that a query failed, and one first asks a helper whether the
// runtime is still there.
#include <stdio.h>
#include <stdlib.h>

int cudaGetDevice(int *device);
int cudaFree(void *memory);

static void release_quietly(void) {
  int status = cudaFree(NULL);
  if (status != 0 && status != 4)
    fprintf(stderr, "cudaFree gave %d\n", status);
}

static void say_goodbye(void) {
  int device = -1;
  if (cudaGetDevice(&device) != 0)
    puts("no device");
}

static int is_runtime_gone(void) {
  int device;
  return cudaGetDevice(&device) == 4;
}

static void release_if_there(void) {
  if (!is_runtime_gone() && cudaFree(NULL) != 0)
    abort();
}

int main(void) {
  int device;
  atexit(release_quietly);
  atexit(say_goodbye);
  atexit(release_if_there);
  return cudaGetDevice(&device);
}
