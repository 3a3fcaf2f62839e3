// rule: self-deadlock
// fails: hang
// A function makes a semaphore of one through a wrapper, takes it, hands it to a callback of another thread, and waits
// on it again until that posts it. The bug waits again before it has handed it over.
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

static void *gate_new(int count) {
  void *gate = malloc(sizeof(sem_t));
  sem_init(gate, 0, count);
  return gate;
}
static void gate_pass(void *gate) { sem_wait(gate); }
static void gate_open(void *gate) { sem_post(gate); }

struct order {
  void *gate;
  int weight;
};
static void (*on_weighed)(void *, int);
static void *customer;
static pthread_t scales;

static void *run_scales(void *unused) {
  on_weighed(customer, 7);
  return unused;
}

static void weigh_later(void (*callback)(void *, int), void *context) {
  on_weighed = callback;
  customer = context;
  pthread_create(&scales, NULL, run_scales, NULL);
}

static void note_weight(void *context, int weight) {
  struct order *order = context;
  order->weight = weight;
  gate_open(order->gate);
}

int weigh(void) {
  struct order order;
  order.gate = gate_new(1);
  gate_pass(order.gate);
#ifdef FIXED
  weigh_later(note_weight, &order);
  gate_pass(order.gate);
#else
  gate_pass(order.gate); // HERE
  weigh_later(note_weight, &order);
#endif
  pthread_join(scales, NULL);
  free(order.gate);
  return order.weight;
}

int main(void) { return weigh() != 7; }
