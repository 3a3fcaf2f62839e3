#include <stdlib.h>

static int started, gone;

static void shut_down(void) { gone = 1; }

int cudaGetDevice(int *device) {
  if (gone)
    return 4;
  if (!started++)
    atexit(shut_down);
  *device = 0;
  return 0;
}

int cudaFree(void *memory) { return gone ? 4 : 0; }
