// rule: lock-leak
// fails: never
// A count of references is raised by compare-and-swap unless it is at its limit. Keeping one is no leak of
// a lock.
#include <stdatomic.h>
#include <stdlib.h>

static atomic_int references;

static void retain(void)
{
    for (;;) {
        int seen = references;
        if (seen == 1000)
            abort();
        if (atomic_compare_exchange_weak(&references, &seen, seen + 1))
            return;
    }
}

static int use(int keeps)
{
    retain();
    if (keeps)
        return -1;
    atomic_fetch_sub(&references, 1);
    return 0;
}

int main(int argc, char **argv)
{
    use(argc);
    return !argv;
}
