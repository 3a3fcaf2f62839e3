/* Linked round a generated program with --wrap. It runs main once for each input, in a child, and prints a
 * line for each run that fails. The programs have one thread, so a lock that is busy would be waited for for
 * ever: a failed try-lock shows the hang with no timeout. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_LOCKS = 16, FIRST_VALUE = -2, LAST_VALUE = 5, ABORTED = 134 };

typedef struct {
    const void *lock;
    int depth;
    int exits_before; /* how many times exit had been called when it was first taken */
} Hold;

typedef struct {
    Hold holds[MAX_LOCKS];
    int exits;
    char entry[16], value[16];
} Run;

/* The linker chooses these names. */
#define REAL(name) __asm__("__real_" #name)
#define WRAP(name) __asm__("__wrap_" #name)
int real_main(int argc, char **argv) REAL(main);
_Noreturn void real_exit(int status) REAL(exit);
int real_trylock(pthread_mutex_t *lock) REAL(pthread_mutex_trylock);
int real_mutex_unlock(pthread_mutex_t *lock) REAL(pthread_mutex_unlock);
int real_rwlock_unlock(pthread_rwlock_t *lock) REAL(pthread_rwlock_unlock);
int wrap_main(int argc, char **argv) WRAP(main);
_Noreturn void wrap_exit(int status) WRAP(exit);
_Noreturn void wrap_errx(int status, const char *format, ...) WRAP(errx);
int wrap_lock(pthread_mutex_t *lock) WRAP(pthread_mutex_lock);
int wrap_trylock(pthread_mutex_t *lock) WRAP(pthread_mutex_trylock);
int wrap_mutex_unlock(pthread_mutex_t *lock) WRAP(pthread_mutex_unlock);
int wrap_rdlock(pthread_rwlock_t *lock) WRAP(pthread_rwlock_rdlock);
int wrap_wrlock(pthread_rwlock_t *lock) WRAP(pthread_rwlock_wrlock);
int wrap_rwlock_unlock(pthread_rwlock_t *lock) WRAP(pthread_rwlock_unlock);

/* The wrappers keep the C library's signatures, so they cannot be handed this. */
static Run *current_run(void)
{
    static Run run;
    return &run;
}

static Hold *hold_of(const void *lock)
{
    Hold *hold = current_run()->holds;
    while (hold->lock && hold->lock != lock)
        hold++;
    hold->lock = lock;
    return hold;
}

static int note_attempt(const void *lock, int status)
{
    Hold *hold = hold_of(lock);
    if (status == 0 && hold->depth++ == 0)
        hold->exits_before = current_run()->exits;
    return status;
}

static int note_blocking(const void *lock, int status)
{
    if (note_attempt(lock, status) == 0)
        return 0;
    const Run *run = current_run();
    Dl_info symbol = {0};
    dladdr(lock, &symbol);
    const char *kind = hold_of(lock)->exits_before < run->exits ? "exit-hang" : "hang";
    dprintf(STDOUT_FILENO, "%s %s %s %s\n", kind, symbol.dli_sname, run->entry, run->value);
    _exit(0);
}

int wrap_lock(pthread_mutex_t *lock)
{
    return note_blocking(lock, real_trylock(lock));
}

int wrap_trylock(pthread_mutex_t *lock)
{
    return note_attempt(lock, real_trylock(lock));
}

int wrap_rdlock(pthread_rwlock_t *lock)
{
    return note_blocking(lock, pthread_rwlock_tryrdlock(lock));
}

int wrap_wrlock(pthread_rwlock_t *lock)
{
    return note_blocking(lock, pthread_rwlock_trywrlock(lock));
}

int wrap_mutex_unlock(pthread_mutex_t *lock)
{
    hold_of(lock)->depth--;
    return real_mutex_unlock(lock);
}

int wrap_rwlock_unlock(pthread_rwlock_t *lock)
{
    hold_of(lock)->depth--;
    return real_rwlock_unlock(lock);
}

void wrap_exit(int status)
{
    current_run()->exits++;
    real_exit(status);
}

void wrap_errx(int status, const char *format, ...)
{
    (void)format;
    wrap_exit(status);
}

/* std::terminate aborts. Catching that leaves no core file. */
static void note_abort(int number)
{
    (void)number;
    _exit(ABORTED);
}

/* Returns whether the run ended in a way that the generator can cause. */
static int run_once(char *program, long entry, int value)
{
    Run *run = current_run();
    snprintf(run->entry, sizeof run->entry, "%d", (int)entry);
    snprintf(run->value, sizeof run->value, "%d", value);
    pid_t child = fork();
    if (child == 0) {
        signal(SIGABRT, note_abort);
        wrap_exit(real_main(3, (char *[]){program, run->entry, run->value, NULL}));
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child || !WIFEXITED(status))
        return 0;
    if (WEXITSTATUS(status) == ABORTED)
        dprintf(STDOUT_FILENO, "terminate - %s %s\n", run->entry, run->value);
    return 1;
}

int wrap_main(int argc, char **argv)
{
    long entries = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    for (long entry = 0; entry < entries; entry++)
        for (int value = FIRST_VALUE; value <= LAST_VALUE; value++)
            if (!run_once(argv[0], entry, value))
                _exit(1);
    _exit(0); /* the program's own handlers must not run here */
}
