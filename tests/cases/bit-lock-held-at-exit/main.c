// rule: exit-deadlock
// fails: hang
// The lowest bit of a word of flags is a lock, and it is held across exit.
#include <stdlib.h>

static unsigned flags;

static void pin(void)
{
    while (__atomic_fetch_or(&flags, 1, __ATOMIC_ACQUIRE) & 1)
        ;
}

static void unpin(void)
{
    __atomic_fetch_and(&flags, ~1U, __ATOMIC_RELEASE);
}

static int entries;

static void flush(void)
{
    pin();
    entries = 0;
    unpin();
}

static void add(int count)
{
    pin();
    if (count < 4) {
#ifdef FIXED
        unpin();
#endif
        exit(0); // HERE
    }
    entries += count;
    unpin();
}

int main(int argc, char **argv)
{
    atexit(flush);
    add(argc);
    return !argv;
}
