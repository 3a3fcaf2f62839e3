// rule: driver-after-exit
// fails: crash
// flags: -isystem vendor
// The handler is registered before the runtime's first use, so the runtime has freed its state when the handler
// destroys the stream. The fix shuts down before main returns.
#include <hip_runtime.h>
#include <stdlib.h>

static hipStream_t stream;

static void close_stream(void) {
  hipStreamDestroy(stream); // HERE
}

static void shut_down(void) { close_stream(); }

int main(void) {
#ifndef FIXED
  atexit(shut_down);
#endif
  if (hipStreamCreate(&stream) != hipSuccess)
    return 1;
#ifdef FIXED
  shut_down();
#endif
  return 0;
}
