// rule: loader-deadlock
// fails: never
// The thread calls dlsym only as it starts. The destructor's own pthread_cancel loads the unwinder, so the thread's
// pthread_exit has no more need of the loader.
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>

static pthread_t poller;
static sem_t started, polled;
static void *hook;

static void *poll_device(void *unused) {
    hook = dlsym(RTLD_DEFAULT, "device_hook");
    sem_post(&started);
    sem_wait(&polled);
    pthread_exit(unused);
}

void poller_start(void) {
    sem_init(&started, 0, 0);
    sem_init(&polled, 0, 0);
    pthread_create(&poller, NULL, poll_device, NULL);
    sem_wait(&started);
}

__attribute__((destructor)) static void poller_stop(void) {
    pthread_cancel(poller);
    pthread_join(poller, NULL);
}
