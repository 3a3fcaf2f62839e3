// rule: exit-deadlock
// fails: hang
// One helper locks every bucket and another unlocks them all. The program exits between the two, or in the
// fix after both.
#include <pthread.h>
#include <stdlib.h>

static struct bucket {
    pthread_mutex_t lock;
    int size;
} buckets[8];
static int bucket_count = 8;

static void freeze(void)
{
    for (int i = 0; i < bucket_count; i++)
        pthread_mutex_lock(&buckets[i].lock);
}

static void thaw(void)
{
    for (int i = bucket_count; i-- > 0;)
        pthread_mutex_unlock(&buckets[i].lock);
}

static int entries;

static void flush(void)
{
    freeze();
    entries = 0;
    thaw();
}

static void add(int count)
{
    freeze();
    if (count < 4) {
#ifdef FIXED
        thaw();
#endif
        exit(0); // HERE
    }
    entries += count;
    thaw();
}

int main(int argc, char **argv)
{
    atexit(flush);
    add(argc);
    return !argv;
}
