// rule: self-deadlock
// fails: hang
// Only the outermost section takes the lock, as told by a counter. One caller drops the counter too early, so the
// nested section locks again. The fix drops it after the nested call.
#include <pthread.h>

static pthread_mutex_t journal_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local int depth;
static int entries;

static void append(void) {
  if (depth > 0) {
    entries++;
    return;
  }
  pthread_mutex_lock(&journal_lock);
  entries++;
  pthread_mutex_unlock(&journal_lock);
}

static void append_twice(void) {
  pthread_mutex_lock(&journal_lock);
  depth = 0;
  depth++;
  append();
#ifdef FIXED
  depth += 1;
  depth--;
  append();
  depth -= 1;
#else
  depth -= 1;
  append(); // HERE
#endif
  pthread_mutex_unlock(&journal_lock);
}

int main(void) {
  append_twice();
  return entries != 2;
}
