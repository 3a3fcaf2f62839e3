// rule: self-deadlock
// fails: hang
// A latch's constructor switches on its argument to choose the mutex's type, and by default it nests. The bug asks
// for a flat one.
#include <pthread.h>

class Latch {
public:
    enum Style { nesting, flat };
    explicit Latch(Style style = nesting)
    {
        pthread_mutexattr_init(&kind);
        switch (style) {
        case nesting:
            pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_RECURSIVE);
            break;
        case flat:
            pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_NORMAL);
            break;
        }
        pthread_mutex_init(&raw, &kind);
    }
    void enter() { pthread_mutex_lock(&raw); }
    void leave() { pthread_mutex_unlock(&raw); }

private:
    pthread_mutexattr_t kind;
    pthread_mutex_t raw;
};

struct Account {
#ifndef FIXED
    Account() : latch(Latch::flat) {}
#endif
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
    Latch latch;
    int balance = 0;
};

int main()
{
    Account account;
    account.pay_interest();
}
