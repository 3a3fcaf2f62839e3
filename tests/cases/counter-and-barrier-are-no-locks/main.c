// rule: exit-deadlock
// fails: never
// A counter is raised by compare-and-swap in a loop, and a barrier spins after an atomic addition. Neither
// is held afterwards.
#include <stdatomic.h>
#include <stdlib.h>

static atomic_int total, arrived, phase;

static int swap_if(atomic_int *at, int expected, int desired)
{
    return atomic_compare_exchange_strong(at, &expected, desired);
}

static void count(int amount)
{
    int seen;
    do
        seen = total;
    while (!swap_if(&total, seen, seen + amount));
}

static void meet(int parties)
{
    int next = !phase;
    if (atomic_fetch_add(&arrived, 1) == parties - 1) {
        arrived = 0;
        phase = next;
    }
    while (phase != next)
        ;
}

static void at_end(void)
{
    count(1);
    meet(1);
}

int main(int argc, char **argv)
{
    atexit(at_end);
    count(argc);
    total = 0;
    meet(argc);
    count(1);
    meet(argc);
    exit(!argv);
}
