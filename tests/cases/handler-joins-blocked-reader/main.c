// rule: exit-wait
// fails: hang
// The handler sets a flag and joins a thread that is blocked reading a pipe. The fix also writes a byte to the pipe.
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static int commands[2];
static pthread_t reader;
static atomic_bool quit;
static sem_t started;

static void *read_commands(void *unused) {
  char command;
  sem_post(&started);
  while (read(commands[0], &command, 1) == 1 && !quit) // HERE
    ;
  return NULL;
}

static void stop_reader(void) {
  quit = 1;
#ifdef FIXED
  if (write(commands[1], "q", 1) != 1)
    return;
#endif
  pthread_join(reader, NULL); // HERE
}

int main(void) {
  if (pipe(commands) != 0)
    return 1;
  sem_init(&started, 0, 0);
  pthread_create(&reader, NULL, read_commands, NULL);
  atexit(stop_reader);
  sem_wait(&started);
}
