// rule: exit-deadlock
// fails: hang
// flags: -std=c++20
// A lock sleeps on an atomic flag between tries, and has a guard of its own. It is held across exit.
#include <atomic>
#include <cstdlib>

struct Turn {
    std::atomic_flag taken;
    void begin()
    {
        while (taken.test_and_set())
            taken.wait(true);
    }
    void end()
    {
        taken.clear();
        taken.notify_one();
    }
};

static Turn turn;

static int entries;

static void flush(void)
{
    turn.begin();
    entries = 0;
    turn.end();
}

static void add(int count)
{
    turn.begin();
    if (count < 4) {
#ifdef FIXED
        turn.end();
#endif
        exit(0); // HERE
    }
    entries += count;
    turn.end();
}

int main(int argc, char **argv)
{
    atexit(flush);
    add(argc);
    return !argv;
}
