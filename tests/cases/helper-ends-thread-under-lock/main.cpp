// rule: lock-leak
// fails: hang
// A worker that never returns is ended by a helper's pthread_exit. That unwinds, so the fix's guard releases the
// lock, but a bare lock stays held.
#include <mutex>
#include <pthread.h>

static std::mutex jobs_mutex;
static int jobs = 3;

static void retire_if_idle() {
    if (jobs == 0)
        pthread_exit(nullptr);
}

static void *serve(void *) {
    for (;;) {
#ifdef FIXED
        std::lock_guard<std::mutex> hold(jobs_mutex);
        retire_if_idle();
        jobs--;
#else
        jobs_mutex.lock();
        retire_if_idle(); // HERE
        jobs--;
        jobs_mutex.unlock();
#endif
    }
}

int main() {
    pthread_t worker;
    pthread_create(&worker, nullptr, serve, nullptr);
    pthread_join(worker, nullptr);
    std::lock_guard<std::mutex> hold(jobs_mutex);
    return jobs;
}
