// rule: self-deadlock
// fails: hang
// The index of the last entry of an empty list wraps to the largest size, so the bounds check complains, and the
// complaint takes the lock that is held. The fix has one entry.
#include <pthread.h>
#include <stddef.h>

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static int complaints;

static void complain(void) {
  pthread_mutex_lock(&list_lock); // HERE
  complaints++;
  pthread_mutex_unlock(&list_lock);
}

static void check_last(size_t count) {
  if (count - 1 > 99)
    complain();
}

int main(void) {
  pthread_mutex_lock(&list_lock);
#ifdef FIXED
  check_last(1);
#else
  check_last(0); // HERE
#endif
  pthread_mutex_unlock(&list_lock);
  return complaints;
}
