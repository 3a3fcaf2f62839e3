// rule: exit-wait
// fails: never
// A thread holds the handler's lock while it reads a file, receives without waiting, waits on a condition that frees that
// lock, and calls a helper that unlocks before it blocks.
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int file = -1, ends[2], wanted;
static char byte;

static void wait_on(pthread_cond_t *condition, pthread_mutex_t *mutex) { pthread_cond_wait(condition, mutex); }

static void read_unlocked(void) {
  char own;
  pthread_mutex_unlock(&lock);
  ssize_t length = read(ends[0], &own, 1);
  pthread_mutex_lock(&lock);
  byte = length == 1 ? own : 0;
}

static void *work(void *unused) {
  pthread_mutex_lock(&lock);
  if (read(file, &byte, 1) < 1)
    recv(ends[0], &byte, 1, MSG_DONTWAIT);
  while (!wanted)
    wait_on(&changed, &lock);
  read_unlocked();
  pthread_mutex_unlock(&lock);
  return NULL;
}

static void forget(void) {
  pthread_mutex_lock(&lock);
  byte = 0;
  pthread_mutex_unlock(&lock);
}

int main(int argc, char **argv) {
  pthread_t worker;
  wanted = argc;
  file = open("/dev/null", O_RDONLY);
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
    return 1;
  atexit(forget);
  pthread_create(&worker, NULL, work, NULL);
}
