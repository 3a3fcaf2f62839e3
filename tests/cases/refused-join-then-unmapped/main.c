// rule: join-deadlock
// fails: crash
// verdict: plausible
// The thread closes its own stream. pthread_join fails unnoticed, so the stream is freed under the thread, which goes on
// to use it. The fix only ends the loop, and the main thread closes it.
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

struct stream {
  pthread_t thread;
  volatile int is_open;
  char buffer[1 << 24]; /* so large that free gives it back to the system */
};

static sem_t go, done;

static void stream_close(struct stream *stream) {
  stream->is_open = 0;
  pthread_join(stream->thread, NULL); // HERE
  free(stream);
}

static void *pump(void *argument) {
  struct stream *stream = argument;
  sem_wait(&go);
  while (stream->is_open)
    if (read(-1, stream->buffer, 1) < 0)
#ifdef FIXED
      stream->is_open = 0;
#else
      stream_close(stream); // HERE
#endif
  sem_post(&done);
  return NULL;
}

int main(void) {
  sem_init(&go, 0, 0);
  sem_init(&done, 0, 0);
  struct stream *stream = malloc(sizeof *stream);
  stream->is_open = 1;
  pthread_create(&stream->thread, NULL, pump, stream);
  sem_post(&go);
  sem_wait(&done);
#ifdef FIXED
  stream_close(stream);
#endif
}
