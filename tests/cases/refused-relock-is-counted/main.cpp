// rule: self-deadlock
// fails: hang
// A latch nests by dropping the status of an error-checking mutex and counting its depth. The bug's mutex is plain.
#include <pthread.h>

class Latch {
public:
    Latch()
    {
        pthread_mutexattr_t kind;
        pthread_mutexattr_init(&kind);
#ifdef FIXED
        pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_ERRORCHECK);
#endif
        pthread_mutex_init(&raw, &kind);
    }
    void enter()
    {
        pthread_mutex_lock(&raw);
        depth += 1;
    }
    void leave()
    {
        depth -= 1;
        if (depth == 0)
            pthread_mutex_unlock(&raw);
    }

private:
    pthread_mutex_t raw;
    int depth = 0;
};

static Latch latch;
static int balance;

void deposit(int amount)
{
    latch.enter();
    balance += amount;
    latch.leave();
}

void pay_interest()
{
    latch.enter();
    deposit(balance / 10); // HERE
    latch.leave();
}

int main()
{
    pay_interest();
}
