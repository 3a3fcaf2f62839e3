#include <hip_runtime.h>
#include <stdlib.h>

static int *stream_count;

static void unload(void) {
  free(stream_count);
  stream_count = NULL;
}

hipError_t hipStreamCreate(hipStream_t *stream) {
  if (!stream_count) {
    stream_count = calloc(1, sizeof *stream_count);
    atexit(unload);
  }
  ++*stream_count;
  *stream = malloc(1);
  return hipSuccess;
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  --*stream_count;
  free(stream);
  return hipSuccess;
}
