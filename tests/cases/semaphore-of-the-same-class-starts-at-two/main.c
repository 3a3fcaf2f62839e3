// rule: lock-leak
// fails: never
// One semaphore of a class starts at one, on the heap. Another starts at two, so it is no lock.
#include <semaphore.h>
#include <stdlib.h>

struct permits {
    sem_t inner;
};
struct update {
    struct permits reply;
};

static void permits_init(struct permits *permits, unsigned count)
{
    sem_init(&permits->inner, 0, count);
}

struct permits *new_gate(void)
{
    struct permits *gate = malloc(sizeof *gate);
    permits_init(gate, 1);
    return gate;
}

int await_reply(struct update *update)
{
    permits_init(&update->reply, 2);
    sem_wait(&update->reply.inner);
    if (getenv("NO_SECOND_READER"))
        return -1;
    sem_post(&update->reply.inner);
    return 0;
}

int main(void)
{
    struct update update;
    free(new_gate());
    await_reply(&update);
    return 0;
}
