// rule: exit-deadlock
// fails: never
// A sender waits until a box is empty and fills it, as a monitor is taken. Another thread empties it, so it
// is no lock.
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int full, letter;

static void send(int text)
{
    pthread_mutex_lock(&mutex);
    while (full)
        pthread_cond_wait(&changed, &mutex);
    full = 1;
    letter = text;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&mutex);
}

static int receive(void)
{
    pthread_mutex_lock(&mutex);
    while (!full)
        pthread_cond_wait(&changed, &mutex);
    full = 0;
    int text = letter;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&mutex);
    return text;
}

static void *reader(void *unused)
{
    while (receive())
        ;
    return unused;
}

static void say_goodbye(void)
{
    send(0);
}

int main(void)
{
    pthread_t thread;
    send(1);
    receive();
    pthread_create(&thread, NULL, reader, NULL);
    atexit(say_goodbye);
    send(2);
    send(3);
    exit(0);
}
