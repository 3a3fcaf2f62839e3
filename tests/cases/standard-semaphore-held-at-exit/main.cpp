// rule: exit-deadlock
// fails: hang
// flags: -std=c++20
// A binary semaphore in a static object is held across exit, and the exit handler waits for it.
#include <cstdlib>
#include <semaphore>

struct Spool {
    std::binary_semaphore turn{1};
};

static Spool spool;

static int entries;

static void flush(void)
{
    spool.turn.acquire();
    entries = 0;
    spool.turn.release();
}

static void add(int count)
{
    spool.turn.acquire();
    if (count < 4) {
#ifdef FIXED
        spool.turn.release();
#endif
        exit(0); // HERE
    }
    entries += count;
    spool.turn.release();
}

int main(int argc, char **argv)
{
    atexit(flush);
    add(argc);
    return !argv;
}
