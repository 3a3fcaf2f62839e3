// rule: exit-under-lock
// fails: never
// A library forks a helper under its lock. Only the helper exits, so the lock is released in the program that
// goes on.
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_mutex_t report_lock = PTHREAD_MUTEX_INITIALIZER;

static void run_helper(void)
{
    pid_t child = fork();
    if (child == 0) {
        execlp("no-such-helper", "no-such-helper", (char *)NULL);
        exit(1);
    }
    waitpid(child, NULL, 0);
}

void send_report(void)
{
    pthread_mutex_lock(&report_lock);
    run_helper();
    pthread_mutex_unlock(&report_lock);
}
