// rule: exit-deadlock
// fails: hang
// The handler that runs first skips the lock once a failure is noted. The one after it does not.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int failed, records;

static void write_totals(void)
{
#ifdef FIXED
    if (failed)
        return;
#endif
    pthread_mutex_lock(&lock); // HERE
    printf("%d\n", records);
    pthread_mutex_unlock(&lock);
}

static void drop_records(void)
{
    if (failed)
        return;
    pthread_mutex_lock(&lock);
    records = 0;
    pthread_mutex_unlock(&lock);
}

static void load(const char *path)
{
    pthread_mutex_lock(&lock);
    FILE *file = fopen(path, "r");
    if (!file) {
        failed = 1;
        exit(0);
    }
    records++;
    fclose(file);
    pthread_mutex_unlock(&lock);
}

int main(void)
{
    atexit(write_totals);
    atexit(drop_records);
    load("no such file");
    return 0;
}
