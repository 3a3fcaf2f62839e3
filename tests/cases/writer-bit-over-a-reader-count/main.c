// rule: exit-deadlock
// fails: hang
// A writer sets a bit in a word that also counts readers, by compare-and-swap. It exits with the bit set.
#include <stdatomic.h>
#include <stdlib.h>

enum { WRITER = 1 << 30 };

static atomic_int word;

static void begin_write(void)
{
    for (;;) {
        int seen = atomic_load(&word);
        if (!(seen & WRITER) && atomic_compare_exchange_weak(&word, &seen, seen | WRITER))
            return;
    }
}

static void end_write(void)
{
    atomic_fetch_sub(&word, WRITER);
}

static int entries;

static void flush(void)
{
    begin_write();
    entries = 0;
    end_write();
}

static void add(int count)
{
    begin_write();
    if (count < 4) {
#ifdef FIXED
        end_write();
#endif
        exit(0); // HERE
    }
    entries += count;
    end_write();
}

int main(int argc, char **argv)
{
    atexit(flush);
    add(argc);
    return !argv;
}
