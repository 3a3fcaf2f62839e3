// rule: lock-leak
// fails: hang
// A function locks only if the process has threads, and asks again before it unlocks. The bug asks another question.
#include <pthread.h>

int is_threaded(void);
int is_verbose(void);

static pthread_mutex_t count_lock = PTHREAD_MUTEX_INITIALIZER;
static int count;

static void add_one(void) {
  if (is_threaded())
    pthread_mutex_lock(&count_lock); // HERE
  count++;
#ifdef FIXED
  if (is_threaded())
#else
  if (is_verbose())
#endif
    pthread_mutex_unlock(&count_lock);
}

int main(void) {
  add_one();
  add_one();
  return 0;
}
