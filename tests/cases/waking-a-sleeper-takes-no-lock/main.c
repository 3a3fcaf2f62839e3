// rule: lock-leak
// fails: hang
// Waking a sleeper waits until it is not awake and then marks it so, which looks like taking a monitor. The function
// that does so also releases its caller's mutex. The bug returns without calling it or unlocking.
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

struct sleeper {
  pthread_mutex_t mutex;
  pthread_cond_t changed;
  bool is_awake;
};

struct mailbox {
  pthread_mutex_t mutex;
  struct sleeper *reader, *writer;
  int letter;
};

void doze(struct sleeper *sleeper) {
  pthread_mutex_lock(&sleeper->mutex);
  sleeper->is_awake = false;
  pthread_cond_broadcast(&sleeper->changed);
  while (!sleeper->is_awake)
    pthread_cond_wait(&sleeper->changed, &sleeper->mutex);
  pthread_mutex_unlock(&sleeper->mutex);
}

static void rouse(struct sleeper *sleeper) {
  pthread_mutex_lock(&sleeper->mutex);
  while (sleeper->is_awake)
    pthread_cond_wait(&sleeper->changed, &sleeper->mutex);
  sleeper->is_awake = true;
  pthread_mutex_unlock(&sleeper->mutex);
  pthread_cond_broadcast(&sleeper->changed);
}

void nudge(struct sleeper *sleeper) {
  rouse(sleeper);
  doze(sleeper);
}

static void unlock_and_wake(struct mailbox *box) {
  struct sleeper *reader = box->reader;
  box->reader = NULL;
  pthread_mutex_unlock(&box->mutex);
  if (reader)
    rouse(reader);
}

void deliver(struct mailbox *box, int letter) {
  pthread_mutex_lock(&box->mutex);
  if (box->letter) {
#ifdef FIXED
    pthread_mutex_unlock(&box->mutex);
#endif
    return; // HERE
  }
  box->letter = letter;
  unlock_and_wake(box);
  if (box->writer)
    doze(box->writer);
}

void await_letter(struct mailbox *box, struct sleeper *self) {
  pthread_mutex_lock(&box->mutex);
  box->reader = self;
  pthread_mutex_unlock(&box->mutex);
  doze(self);
}

void slow_down(struct mailbox *box, struct sleeper *writer) { box->writer = writer; }

struct mailbox inbox = {PTHREAD_MUTEX_INITIALIZER};
