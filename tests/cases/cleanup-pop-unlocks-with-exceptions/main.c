// rule: self-deadlock
// fails: hang
// flags: -fexceptions
// With -fexceptions, glibc keeps a clean-up routine in a structure with a cleanup attribute. Popping it with 1 unlocks,
// so the log can be written twice. Popping it with 0 does not. The program has many other such routines.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;

static void unlock(void *mutex) { pthread_mutex_unlock(mutex); }

static void say(const char *text) {
  pthread_mutex_lock(&log_lock); // HERE
  pthread_cleanup_push(unlock, &log_lock);
  puts(text);
#ifdef FIXED
  pthread_cleanup_pop(1);
#else
  pthread_cleanup_pop(0);
#endif
}

#define TASK(name) \
  static void end_##name(void *memory) { free(memory); } \
  void name(void) { \
    pthread_cleanup_push(end_##name, malloc(8)); \
    puts(#name); \
    pthread_cleanup_pop(1); \
  }
#define TASKS(group) TASK(group##1) TASK(group##2) TASK(group##3) TASK(group##4) TASK(group##5)
TASKS(scan) TASKS(check) TASKS(repair)

int main(void) {
  say("starting");
  say("started"); // HERE
}
