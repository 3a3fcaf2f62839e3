// rule: lock-order
// fails: hang
// The wait times out, but cannot return without the state's mutex. Its holder wants the screen's, which the waiter
// took second and still has. The fix waits before it takes the screen's.
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <semaphore.h>
#include <thread>

static std::mutex state_mutex, screen_mutex;
static std::condition_variable changed;
static sem_t drawing;
static int frames;

static void draw() {
    std::unique_lock<std::mutex> state(state_mutex);
    sem_post(&drawing);
#ifndef FIXED
    std::lock_guard<std::mutex> screen(screen_mutex);
#endif
    changed.wait_for(state, std::chrono::milliseconds(500)); // HERE
#ifdef FIXED
    std::lock_guard<std::mutex> screen(screen_mutex);
#endif
    frames++;
}

int main() {
    sem_init(&drawing, 0, 0);
    std::thread painter(draw);
    sem_wait(&drawing);
    {
        std::lock_guard<std::mutex> state(state_mutex);
        std::lock_guard<std::mutex> screen(screen_mutex);
        changed.notify_one();
    }
    painter.join();
}
