// rule: self-deadlock
// fails: never
// Waiting twice on a home-made semaphore looks like taking a spin lock twice, but no thread gives back what it took.
#include <pthread.h>
#include <stdatomic.h>

static atomic_int empty = 1;

static void await(void) { while (atomic_exchange(&empty, 1)) {} }

static void *produce(void *unused) {
  for (int i = 0; i < 2; i++) {
    while (!atomic_load(&empty)) {}
    atomic_store(&empty, 0);
  }
  return unused;
}

int main(void) {
  pthread_t producer;
  pthread_create(&producer, NULL, produce, NULL);
  await();
  await();
  return pthread_join(producer, NULL);
}
