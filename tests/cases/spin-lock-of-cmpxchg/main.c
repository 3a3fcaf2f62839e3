// rule: self-deadlock
// fails: hang
// A spin lock is a compare-and-swap in assembly, and is given back by a move in assembly. A callee takes it again.
static volatile int gate;
static int passed;

#ifdef __x86_64__
static int try_enter(volatile int *word) {
    char won;
    int expected = 0;
    __asm__ volatile("lock; cmpxchgl %3, %1; setz %0" : "=q"(won), "+m"(*word), "+a"(expected) : "r"(1) : "memory");
    return won;
}

static void leave(volatile int *word) {
    __asm__ volatile("movl $0, %0" : "=m"(*word) : : "memory");
}
#else
#define try_enter(word) __sync_bool_compare_and_swap(word, 0, 1)
#define leave(word) __sync_lock_release(word)
#endif

static void enter(volatile int *word) {
    while (!try_enter(word))
        continue;
}

static void pass(void) {
    enter(&gate);
    passed++;
    leave(&gate);
}

int main(void) {
    enter(&gate);
#ifdef FIXED
    passed++;
#else
    pass(); // HERE
#endif
    leave(&gate);
    pass();
    return 0;
}
