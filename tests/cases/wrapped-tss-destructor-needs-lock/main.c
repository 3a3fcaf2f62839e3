// rule: join-deadlock
// fails: hang
// Two keys are made and set through wrappers. The worker sets the one whose destructor takes the joiner's lock, and in the
// fix the other.
#include <threads.h>

static mtx_t totals_lock;
static tss_t counted, plain;
static int total, value;

static void add_up(void *count) {
  mtx_lock(&totals_lock); // HERE
  total += *(int *)count;
  mtx_unlock(&totals_lock);
}

static void forget(void *unused) {}

static void slot_new(tss_t *slot, tss_dtor_t destructor) { tss_create(slot, destructor); }
static void slot_set(tss_t slot, void *content) { tss_set(slot, content); }

static int work(void *unused) {
#ifdef FIXED
  slot_set(plain, &value);
#else
  slot_set(counted, &value);
#endif
  return 0;
}

int main(void) {
  thrd_t worker;
  mtx_init(&totals_lock, mtx_plain);
  slot_new(&counted, add_up);
  slot_new(&plain, forget);
  mtx_lock(&totals_lock);
  thrd_create(&worker, work, NULL);
  thrd_join(worker, NULL); // HERE
  return mtx_unlock(&totals_lock);
}
