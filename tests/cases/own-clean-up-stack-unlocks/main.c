// rule: lock-leak
// fails: hang
// The unlock is pushed on the program's own stack of clean-ups. The bug pops it without running it.
#include <pthread.h>
#include <stdbool.h>

struct clean_up {
  void (*run)(void *);
  void *data;
};

static _Thread_local struct clean_up stack[8];
static _Thread_local int depth;
static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
int waiting;

void push(void (*run)(void *), void *data) { stack[depth++] = (struct clean_up){run, data}; }

void pop(bool runs) {
  depth--;
  if (runs)
    stack[depth].run(stack[depth].data);
}

static void unlock(void *lock) { pthread_mutex_unlock(lock); }

void serve(void) {
  pthread_mutex_lock(&queue_lock); // HERE
  if (waiting) {
    waiting--;
    pthread_mutex_unlock(&queue_lock);
    return;
  }
  push(unlock, &queue_lock);
#ifdef FIXED
  pop(true);
#else
  pop(false);
#endif
}

int main(void) {
  serve();
  serve();
}
