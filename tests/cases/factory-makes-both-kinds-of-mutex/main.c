// rule: self-deadlock
// fails: hang
// One factory makes recursive and plain mutexes. The plain one is taken twice, or in the fix the recursive
// one.
#include <pthread.h>
#include <stdlib.h>

struct mutex {
    pthread_mutex_t inner;
};

static void set_up(struct mutex *mutex, int is_recursive)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    if (is_recursive)
        pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&mutex->inner, &attributes);
}

static void create(int is_recursive, struct mutex **out)
{
    struct mutex *mutex = malloc(sizeof *mutex);
    set_up(mutex, is_recursive);
    *out = mutex;
}

static void create_plain(struct mutex **out)
{
    create(0, out);
}

static void create_recursive(struct mutex **out)
{
    create(1, out);
}

static struct mutex *session, *buffer;

#ifdef FIXED
#define NESTED session
#else
#define NESTED buffer
#endif

static void refill(void)
{
    pthread_mutex_lock(&NESTED->inner); // HERE
    pthread_mutex_unlock(&NESTED->inner);
}

void decode(void)
{
    pthread_mutex_lock(&NESTED->inner);
    refill();
    pthread_mutex_unlock(&NESTED->inner);
}

int main(void)
{
    create_recursive(&session);
    create_plain(&buffer);
    decode();
    return 0;
}
