// rule: exit-deadlock
// fails: hang
// A spin lock is released through a helper that chooses among fences. The program exits before that, or in
// the fix after it.
#include <stdlib.h>

static unsigned doorbell;

static void store_in_order(unsigned *at, unsigned value, int order)
{
    switch (order) {
    case 0: __atomic_thread_fence(__ATOMIC_RELAXED); break;
    case 1: __atomic_thread_fence(__ATOMIC_CONSUME); break;
    case 2: __atomic_thread_fence(__ATOMIC_ACQUIRE); break;
    case 3: __atomic_thread_fence(__ATOMIC_RELEASE); break;
    case 4: __atomic_thread_fence(__ATOMIC_ACQ_REL); break;
    default: __atomic_thread_fence(__ATOMIC_SEQ_CST);
    }
    __atomic_store_n(at, value, __ATOMIC_RELAXED);
}

static int entries;

static void flush(void)
{
    while (__sync_lock_test_and_set(&doorbell, 1))
        continue;
    entries = 0;
    store_in_order(&doorbell, 0, 3);
}

static void add(int count)
{
    while (__sync_lock_test_and_set(&doorbell, 1))
        continue;
    if (count < 4) {
#ifdef FIXED
        store_in_order(&doorbell, 0, 3);
#endif
        exit(0); // HERE
    }
    entries += count;
    store_in_order(&doorbell, 0, 3);
}

int main(int argc, char **argv)
{
    atexit(flush);
    add(argc);
    return !argv;
}
