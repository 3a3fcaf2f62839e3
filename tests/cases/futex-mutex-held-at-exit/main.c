// rule: exit-deadlock
// fails: hang
// A mutex made of a compare-and-swap and a futex, and released by a subtraction, is held across exit.
#include <linux/futex.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static int word;

static int exchange_if(int *at, int expected, int desired)
{
    return __sync_val_compare_and_swap(at, expected, desired);
}

static void claim(int *at)
{
    int seen = exchange_if(at, 0, 1);
    if (seen == 0)
        return;
    do {
        if (seen == 2 || exchange_if(at, 1, 2) != 0)
            syscall(SYS_futex, at, FUTEX_WAIT, 2, NULL, NULL, 0);
    } while ((seen = exchange_if(at, 0, 2)) != 0);
}

static void yield(int *at)
{
    if (__sync_fetch_and_sub(at, 1) != 1) {
        *at = 0;
        syscall(SYS_futex, at, FUTEX_WAKE, 1, NULL, NULL, 0);
    }
}

static void begin(void)
{
    claim(&word);
}

static void end(void)
{
    yield(&word);
}

static int entries;

static void flush(void)
{
    begin();
    entries = 0;
    end();
}

static void add(int count)
{
    begin();
    if (count < 4) {
#ifdef FIXED
        end();
#endif
        exit(0); // HERE
    }
    entries += count;
    end();
}

int main(int argc, char **argv)
{
    atexit(flush);
    add(argc);
    return !argv;
}
