// rule: exit-deadlock
// fails: hang
// The exit handler calls the function that exits: first in a way that takes no lock, and in the bug then with its lock.
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;

static void submit(int jobs) {
  if (jobs == 0)
    return;
  pthread_mutex_lock(&queue_lock);
  if (jobs > 8)
    exit(0); // HERE
  pthread_mutex_unlock(&queue_lock);
}

static void drain(void) {
  submit(0);
#ifndef FIXED
  submit(1);
#endif
}

int main(int argc, char **argv) {
  atexit(drain);
  submit(argc + 8);
}
