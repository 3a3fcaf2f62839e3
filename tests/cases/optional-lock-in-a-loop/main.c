// rule: self-deadlock
// fails: hang
// Each turn of a loop locks and unlocks only when asked to, round a call that takes the same lock. The fix makes the
// call after the unlock.
#include <pthread.h>

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static int rows;

static void count_row(void) {
  pthread_mutex_lock(&table_lock);
  rows++;
  pthread_mutex_unlock(&table_lock);
}

static void load(int is_shared) {
  for (int i = 0; i < 2; i++) {
    if (is_shared) pthread_mutex_lock(&table_lock);
#ifndef FIXED
    count_row(); // HERE
#endif
    if (is_shared) pthread_mutex_unlock(&table_lock);
#ifdef FIXED
    count_row();
#endif
  }
}

int main(int argc, char **argv) { load(argc); }
