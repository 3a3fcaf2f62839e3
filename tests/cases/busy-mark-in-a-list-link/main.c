// rule: self-deadlock
// fails: hang
// A link that is swapped for a busy mark is given back by storing a pointer, and so is no spin lock. A flag is one.
#include <stddef.h>

struct link {
    struct link *next;
};

#define BUSY ((struct link *)1)

static struct link head = {&head};
static int busy, visits;

static void clear(struct link *link)
{
    while (__atomic_exchange_n(&link->next, BUSY, __ATOMIC_ACQUIRE) == BUSY) {
    }
    __atomic_store_n(&link->next, NULL, __ATOMIC_RELEASE);
}

static void visit(void)
{
    struct link *next;
    do
        next = __atomic_exchange_n(&head.next, BUSY, __ATOMIC_ACQUIRE);
    while (next == BUSY);
    head.next = next;
}

static void count(void)
{
    while (__atomic_exchange_n(&busy, 1, __ATOMIC_ACQUIRE)) { // HERE
    }
    visits++;
    __atomic_store_n(&busy, 0, __ATOMIC_RELEASE);
}

int main(void)
{
    visit();
    visit();
    clear(&head);
    while (__atomic_exchange_n(&busy, 1, __ATOMIC_ACQUIRE)) {
    }
#ifndef FIXED
    count();
#endif
    __atomic_store_n(&busy, 0, __ATOMIC_RELEASE);
    count();
    return 0;
}
