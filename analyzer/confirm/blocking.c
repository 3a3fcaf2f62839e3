#include "analyzer/confirm/blocking.h"

#include "analyzer/confirm/waits.h"

#include <pthread.h>
#include <stddef.h>

/* A look wakes the thread itself, a few times. */
enum { LASTING_LOOKS = 4, OWN_WAKINGS = 8 };

static const char *const ownerless[] = {"pthread_rwlock_rdlock", "pthread_rwlock_wrlock", "pthread_once",
                                        "pthread_spin_lock", "sem_wait"};

struct Blocking {
    const Plan *plan;
    Gdb *gdb;
    Stacks *stacks;
    Marks *marks;
    Mark *takers[G_N_ELEMENTS(ownerless)];
    guint holder;
    guint64 lock; /* its address, or 0 */
    guint kernel_thread;
    Wait wait;
    bool is_trying;                /* it spins, or sleeps and wakes */
    guint streak, hopeless_streak; /* of looks that found it stuck, and with nothing that could free it */
};

static void switch_takers(Blocking *blocking, bool is_on)
{
    for (guint i = 0; i < G_N_ELEMENTS(ownerless); i++)
        mark_switch(blocking->marks, blocking->takers[i], is_on);
}

Blocking *blocking_new(const Plan *plan, Gdb *gdb, Stacks *stacks, Marks *marks)
{
    Blocking *blocking = g_new(Blocking, 1);
    *blocking = (Blocking){plan, gdb, stacks, .marks = marks};
    for (guint i = 0; plan->hold && i < G_N_ELEMENTS(ownerless); i++)
        blocking->takers[i] = mark_function(marks, ownerless[i]);
    switch_takers(blocking, false);
    return blocking;
}

void blocking_free(Blocking *blocking)
{
    g_free(blocking);
}

void blocking_expect_hold(Blocking *blocking, guint thread)
{
    blocking->holder = thread;
    switch_takers(blocking, true);
}

bool blocking_note_stop(Blocking *blocking, guint thread, guint64 address)
{
    bool is_taker = false;
    for (guint i = 0; i < G_N_ELEMENTS(ownerless); i++)
        is_taker |= mark_is_at(blocking->takers[i], address);
    if (thread != blocking->holder)
        return is_taker;
    g_autoptr(GPtrArray) stack = is_taker ? stack_read(blocking->stacks, blocking->gdb, thread) : NULL;
    if (stack && stack_is_at(blocking->stacks, stack, &blocking->plan->hold->at))
        blocking->lock = gdb_evaluate(blocking->gdb, thread, "(unsigned long)$rdi");
    switch_takers(blocking, false);
    return is_taker;
}

void blocking_look(Blocking *blocking, guint thread)
{
    guint kernel_thread = gdb_kernel_thread(blocking->gdb, thread);
    if (!kernel_thread)
        return;
    Wait wait = wait_of(kernel_thread);
    if (blocking->kernel_thread != kernel_thread)
        blocking->streak = blocking->hopeless_streak = 0;
    blocking->is_trying = wait.is_running || wait.wakings > blocking->wait.wakings + OWN_WAKINGS;
    blocking->kernel_thread = kernel_thread;
    blocking->wait = wait;
    gdb_tell(blocking->gdb, "-exec-interrupt --thread %u", thread);
}

/* The futex of a mutex is its first word. */
static Block judge_mutex(Blocking *blocking, guint thread, bool is_at_lock)
{
    guint64 address = blocking->wait.futex + offsetof(pthread_mutex_t, __data.__owner);
    guint64 owner = gdb_evaluate(blocking->gdb, thread, "*(unsigned *)%" G_GUINT64_FORMAT, address);
    blocking->streak = 0;
    if (owner == blocking->kernel_thread)
        return is_at_lock ? BLOCK_CERTAIN : BLOCK_ELSEWHERE;
    return is_at_lock ? BLOCK_HELD_BY_ANOTHER : BLOCK_NONE;
}

static void count_look(Blocking *blocking, const GPtrArray *stack, bool is_at_lock)
{
    const Wait *wait = &blocking->wait;
    bool is_stuck =
        is_at_lock && stack_ends_in_wait(blocking->stacks, stack) && (wait->futex || blocking->is_trying);
    bool is_hopeless = is_stuck && wait->is_alone && (wait->futex || stack_has(stack, "pthread_spin_lock"));
    blocking->streak = is_stuck ? blocking->streak + 1 : 0;
    blocking->hopeless_streak = is_hopeless ? blocking->hopeless_streak + 1 : 0;
}

/* A spin lock's address stays in the register of its argument. */
static bool waits_at_held_address(const Blocking *blocking, guint thread, const GPtrArray *stack)
{
    if (blocking->wait.futex)
        return blocking->wait.futex - blocking->lock < sizeof(pthread_rwlock_t);
    return blocking->lock && stack_has(stack, "pthread_spin_lock") &&
           gdb_evaluate(blocking->gdb, thread, "(unsigned long)$rdi") == blocking->lock;
}

Block blocking_judge(Blocking *blocking, guint thread, const GPtrArray *stack, bool is_at_lock)
{
    guint64 futex = blocking->wait.futex;
    bool is_own = !blocking->plan->waits_for_thread;
    GPtrArray library = stack_above_project(stack);
    if (is_own && futex && stack_has(&library, "pthread_mutex_lock"))
        return judge_mutex(blocking, thread, is_at_lock);
    count_look(blocking, stack, is_at_lock);
    if (blocking->hopeless_streak >= LASTING_LOOKS)
        return BLOCK_CERTAIN;
    bool is_same_lock = is_own && (blocking->wait.is_alone || waits_at_held_address(blocking, thread, stack));
    return blocking->streak < LASTING_LOOKS ? BLOCK_NONE : is_same_lock ? BLOCK_LASTING : BLOCK_DOUBTFUL;
}
