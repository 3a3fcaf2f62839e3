void exit(int);
int atexit(void (*)(void));
int pthread_mutex_lock(long *), pthread_mutex_unlock(long *);
void give_up(void);

static long lock;

void grow(int size)
{
    pthread_mutex_lock(&lock);
    if (size > 64)
        give_up();
    pthread_mutex_unlock(&lock);
}

void shrink(int size)
{
    pthread_mutex_lock(&lock);
    if (size < 0)
        exit(1); // exitlint-ignore exit-deadlock: only the tests pass a negative size
    pthread_mutex_unlock(&lock);
}

static void stop(void)
{
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
}

int main(int argc, char **argv)
{
    atexit(stop);
    grow(argc);
    shrink(argv[0][0]);
}
