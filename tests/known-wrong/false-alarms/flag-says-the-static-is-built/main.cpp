// rule: exit-deadlock
// fails: hang
// A local static's constructor takes a lock and then sets a flag. The exit handler asks for the static only if the
// flag is set, so the constructor cannot run there. The bug does not test the flag.
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t ports_lock = PTHREAD_MUTEX_INITIALIZER;
static int ports;
static bool relay_exists;

struct Relay {
    Relay()
    {
        pthread_mutex_lock(&ports_lock);
        port = ++ports;
        pthread_mutex_unlock(&ports_lock);
        relay_exists = true;
    }
    int port;
};

Relay &relay()
{
    static Relay only;
    return only;
}

static void close_relay()
{
#ifdef FIXED
    if (!relay_exists)
        return;
#endif
    relay().port = 0;
}

int main(int argc, char **)
{
    atexit(close_relay);
    if (argc > 1)
        relay();
    pthread_mutex_lock(&ports_lock);
    if (argc < 3)
        exit(0); // HERE
    pthread_mutex_unlock(&ports_lock);
}
