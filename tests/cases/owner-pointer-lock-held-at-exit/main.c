// rule: exit-deadlock
// fails: hang
// A lock is a pointer to its owner, put in place of null. It is held across exit.
#include <stdlib.h>

static _Thread_local int self;
static int *owner;

static void own(int *who)
{
    while (!__sync_bool_compare_and_swap(&owner, NULL, who))
        ;
}

static void disown(void)
{
    __atomic_store_n(&owner, NULL, __ATOMIC_RELEASE);
}

static int entries;

static void flush(void)
{
    own(&self);
    entries = 0;
    disown();
}

static void add(int count)
{
    own(&self);
    if (count < 4) {
#ifdef FIXED
        disown();
#endif
        exit(0); // HERE
    }
    entries += count;
    disown();
}

int main(int argc, char **argv)
{
    atexit(flush);
    add(argc);
    return !argv;
}
