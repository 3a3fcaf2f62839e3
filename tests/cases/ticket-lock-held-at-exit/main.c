// rule: exit-deadlock
// fails: hang
// A ticket lock is held across exit, and the exit handler waits for its own turn.
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

struct turnstile {
    atomic_uint next, serving;
};

static void enter(struct turnstile *turnstile)
{
    unsigned mine = atomic_fetch_add(&turnstile->next, 1);
    while (atomic_load(&turnstile->serving) != mine)
        sched_yield();
}

static void leave(struct turnstile *turnstile)
{
    atomic_fetch_add(&turnstile->serving, 1);
}

static struct turnstile table;

static int entries;

static void flush(void)
{
    enter(&table);
    entries = 0;
    leave(&table);
}

static void add(int count)
{
    enter(&table);
    if (count < 4) {
#ifdef FIXED
        leave(&table);
#endif
        exit(0); // HERE
    }
    entries += count;
    leave(&table);
}

int main(int argc, char **argv)
{
    atexit(flush);
    add(argc);
    return !argv;
}
