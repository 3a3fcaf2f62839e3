// rule: self-deadlock
// fails: never
// A loop tries one slot after the other and never waits, so a thread can have two.
#include <stdatomic.h>

static atomic_int busy[4];

static int claim(void) {
  for (int i = 0; i < 4; i++)
    if (!atomic_exchange(&busy[i], 1)) return i;
  return -1;
}

int main(void) {
  int first = claim(), second = claim();
  if (first >= 0) atomic_store(&busy[first], 0);
  if (second >= 0) atomic_store(&busy[second], 0);
  return 0;
}
