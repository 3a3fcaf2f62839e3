// rule: exit-deadlock
// fails: hang
// The retry loop of a spin lock is long, and tries through a method of its own. The lock is held across
// exit.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <sched.h>
#include <unistd.h>

class Latch {
public:
    bool attempt() { return !closed_.exchange(true); }
    void close()
    {
        for (unsigned round = 0;; round++) {
            bool won = attempt();
            if (won)
                return;
            if (round < 10)
                sched_yield();
            else if (round < 100)
                usleep(1);
            else if (round < 1000)
                usleep(10);
            else if (round < 10000)
                usleep(100);
            else
                usleep(1000);
            if (round == 100000)
                std::fputs("still waiting\n", stderr);
            if (round == 200000)
                std::fflush(stderr);
        }
    }
    void open() { closed_ = false; }

private:
    std::atomic<bool> closed_{false};
};

static Latch latch;

static int entries;

static void flush(void)
{
    latch.close();
    entries = 0;
    latch.open();
}

static void add(int count)
{
    latch.close();
    if (count < 4) {
#ifdef FIXED
        latch.open();
#endif
        exit(0); // HERE
    }
    entries += count;
    latch.open();
}

int main(int argc, char **argv)
{
    atexit(flush);
    add(argc);
    return !argv;
}
